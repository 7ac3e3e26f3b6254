find_library(IBUMAD_LIBRARY ibumad REQUIRED)
madloom_library(umad USES madloom::port USES_PRIVATELY ${IBUMAD_LIBRARY})
