# A project of its own, which builds against an installed madloom. madloom's build includes it too.
cmake_minimum_required(VERSION 3.25)
project(madloom_examples LANGUAGES CXX)
enable_testing()

if(PROJECT_IS_TOP_LEVEL)
  find_package(madloom 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE madloom::madloom)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  # They show the API. Optimising them would only slow the build.
  target_compile_options(example_${name} PRIVATE -O0)
endforeach()

target_link_libraries(example_asio_loop PRIVATE Threads::Threads)
target_link_libraries(example_unit_test PRIVATE GTest::gtest_main)
add_test(NAME example_unit_test COMMAND example_unit_test)
