madloom_test(topology madloom::topology)
