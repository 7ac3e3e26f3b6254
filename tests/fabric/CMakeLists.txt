madloom_test(fabric madloom::control madloom_allocation_counter)
