madloom_library(survey USES madloom::client madloom::topology)
