madloom_library(fabric USES madloom::engine madloom::hardware)
