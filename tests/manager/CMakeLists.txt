madloom_test(manager madloom::manager)
