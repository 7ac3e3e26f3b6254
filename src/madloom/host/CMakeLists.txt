madloom_library(host USES madloom::client madloom::fabric madloom::umad USES_PRIVATELY madloom::ipc)
