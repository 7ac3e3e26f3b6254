madloom_library(wire USES madloom::base)
