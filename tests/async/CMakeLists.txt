madloom_test(async madloom::async)
