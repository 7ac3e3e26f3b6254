find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(madloom_cli ${sources})
target_link_libraries(madloom_cli PRIVATE madloom::host madloom::server madloom::survey
                      CLI11::CLI11 PkgConfig::httplib)
target_compile_definitions(madloom_cli PRIVATE MADLOOM_VERSION="${PROJECT_VERSION}")
set_target_properties(madloom_cli PROPERTIES
                      OUTPUT_NAME madloom
                      RUNTIME_OUTPUT_DIRECTORY ${MADLOOM_BIN_DIR})
add_dependencies(madloom_cli madloom_dropin)
# These two hold the heavy headers, and seldom change.
set_source_files_properties(command.cpp export.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
