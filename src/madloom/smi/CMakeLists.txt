madloom_library(smi USES madloom::wire)
