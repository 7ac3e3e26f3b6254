madloom_test(base madloom::base)
