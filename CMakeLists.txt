cmake_minimum_required(VERSION 3.25)
project(madloom VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "InfiniBand management library, tools and virtual fabric")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(MADLOOM_BUILD_PROGRAM "Build the madloom program, not only the library" ${PROJECT_IS_TOP_LEVEL})
option(MADLOOM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(Threads REQUIRED)

include(cmake/targets.cmake)
add_subdirectory(src/madloom)

# Inside another project, BUILD_TESTING, installing and packaging are that project's own.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(packaging)

option(BUILD_TESTING "Build the tests, examples and benchmarks, which need the program" ON)
if(BUILD_TESTING AND MADLOOM_BUILD_PROGRAM)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
