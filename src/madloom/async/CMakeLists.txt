madloom_library(async USES madloom::base)
