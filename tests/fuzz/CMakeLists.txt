file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz PRIVATE ..)
target_link_libraries(fuzz PRIVATE madloom::manager madloom::server)
target_compile_options(fuzz PRIVATE -O1)
# Only Clang has libFuzzer. scripts/fuzz builds this.
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
