madloom_library(manager USES madloom::client madloom::control)
