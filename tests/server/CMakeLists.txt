madloom_test(server madloom::server madloom_allocation_counter)
