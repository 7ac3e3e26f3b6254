madloom_library(control USES madloom::fabric)
