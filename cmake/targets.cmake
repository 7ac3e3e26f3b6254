add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -fno-semantic-interposition)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # For something of a MAD's size, g++'s own "rep" instructions are far slower than memcpy.
  add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-mstringop-strategy=libcall>)
endif()
if(CMAKE_UNITY_BUILD)
  # g++ takes the sources of a unit for headers.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
if(MADLOOM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  # Clang 14 cannot compile a coroutine with that check.
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# The program finds its private files relative to itself.
set(MADLOOM_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(MADLOOM_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/madloom)

# madloom_library(NAME [USES target...] [USES_PRIVATELY target...])
# Makes the static library madloom::NAME from every source file of the current folder.
function(madloom_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;USES_PRIVATELY")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(madloom_${name} STATIC ${sources})
  add_library(madloom::${name} ALIAS madloom_${name})
  target_compile_features(madloom_${name} PUBLIC cxx_std_20)
  target_include_directories(madloom_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(madloom_${name} PUBLIC ${arg_USES} PRIVATE ${arg_USES_PRIVATELY})
endfunction()
