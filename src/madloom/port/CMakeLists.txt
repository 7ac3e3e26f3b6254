madloom_library(port USES madloom::wire)
