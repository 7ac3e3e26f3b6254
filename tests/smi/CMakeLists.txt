madloom_test(smi madloom::smi)
