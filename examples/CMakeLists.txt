foreach(name list_nodes counter_sweep subscription vendor_server asio_loop unit_test)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE madloom::host)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  # They show the API. Optimising them would only slow the build.
  target_compile_options(example_${name} PRIVATE -O0)
endforeach()

target_link_libraries(example_asio_loop PRIVATE Threads::Threads)

find_package(GTest REQUIRED)
target_link_libraries(example_unit_test PRIVATE GTest::gtest_main)
add_test(NAME example_unit_test COMMAND example_unit_test)
