find_library(IBMAD_LIBRARY ibmad REQUIRED)
add_executable(bench_queries queries.cpp)
target_link_libraries(bench_queries PRIVATE madloom::host ${IBMAD_LIBRARY})
set_target_properties(bench_queries PROPERTIES OUTPUT_NAME queries)
