find_library(IBMAD_LIBRARY ibmad REQUIRED)
madloom_test(records madloom::wire ${IBMAD_LIBRARY})
