madloom_test(wire madloom::wire ibmad)
