madloom_test(engine madloom::engine)
