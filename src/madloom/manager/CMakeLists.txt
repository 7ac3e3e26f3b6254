madloom_library(manager USES madloom::control madloom::host)
