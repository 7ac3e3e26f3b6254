# One target a folder. docs/architecture.md shows which folders each may include.
set(program_folders cli dropin http server)
file(GLOB library_folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM library_folders REPLACE "/CMakeLists.txt$" "")
list(REMOVE_ITEM library_folders ${program_folders})

# Users link one archive, made from the objects of the folders' targets.
add_library(madloom STATIC)
add_library(madloom::madloom ALIAS madloom)
foreach(folder IN LISTS library_folders)
  add_subdirectory(${folder})
  target_sources(madloom PRIVATE $<TARGET_OBJECTS:madloom_${folder}>)
endforeach()
target_compile_features(madloom PUBLIC cxx_std_20)
target_include_directories(madloom PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(madloom PUBLIC fmt::fmt tl::expected PRIVATE ibumad Threads::Threads)
set_target_properties(madloom PROPERTIES LINKER_LANGUAGE CXX)

if(MADLOOM_BUILD_PROGRAM)
  foreach(folder IN LISTS program_folders)
    add_subdirectory(${folder})
  endforeach()
endif()
