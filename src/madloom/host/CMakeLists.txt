madloom_library(host USES madloom::manager madloom::umad USES_PRIVATELY madloom::ipc)
