madloom_test(survey madloom::survey madloom::manager)
