madloom_test(client madloom::host)
