find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the libraries, so optimising them would only slow the build.
add_compile_options(-O0)

add_library(madloom_test_main OBJECT main.cpp)
target_link_libraries(madloom_test_main PUBLIC GTest::gmock madloom::base)
target_include_directories(madloom_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(madloom_test_main
                           PUBLIC MADLOOM_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
target_precompile_headers(madloom_test_main PRIVATE <gmock/gmock.h> <gtest/gtest.h> <fmt/format.h>
                          <tl/expected.hpp> <chrono> <span>)

# madloom_test(NAME target...) makes one test program from every *_test.cpp of the current folder.
function(madloom_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE madloom_test_main ${ARGN})
  target_precompile_headers(${name}_test REUSE_FROM madloom_test_main)
  set_target_properties(${name}_test PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${name}_test PRIVATE -fPIC)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
