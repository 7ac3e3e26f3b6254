include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(tl-expected)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/madloom-targets.cmake)
