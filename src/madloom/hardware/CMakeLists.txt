madloom_library(hardware USES madloom::port madloom::smi madloom::topology)
