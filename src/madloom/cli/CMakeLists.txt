find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(madloom_cli ${sources})
target_link_libraries(madloom_cli PRIVATE madloom::host madloom::server madloom::survey
                      CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_definitions(madloom_cli PRIVATE MADLOOM_VERSION="${PROJECT_VERSION}")
set_target_properties(madloom_cli PROPERTIES
                      OUTPUT_NAME madloom
                      RUNTIME_OUTPUT_DIRECTORY ${MADLOOM_BIN_DIR})
add_dependencies(madloom_cli madloom_dropin madloom_http)
# It holds the heavy headers, and seldom changes.
set_source_files_properties(command.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
