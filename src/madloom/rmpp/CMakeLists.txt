madloom_library(rmpp USES madloom::wire)
