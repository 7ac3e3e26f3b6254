add_executable(simulate simulate.cpp)
target_link_libraries(simulate PRIVATE madloom::engine)
target_compile_options(simulate PRIVATE -O1)
add_test(NAME Simulation.QuickSet COMMAND simulate 1 20)
