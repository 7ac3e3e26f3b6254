madloom_test(umad madloom::umad)
