add_library(madloom_allocation_counter OBJECT allocations.cpp)
target_include_directories(madloom_allocation_counter PUBLIC ..)
