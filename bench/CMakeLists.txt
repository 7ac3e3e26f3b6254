find_library(IBMAD_LIBRARY ibmad REQUIRED)
add_executable(bench_queries queries.cpp)
target_link_libraries(bench_queries PRIVATE madloom::host ${IBMAD_LIBRARY})
set_target_properties(bench_queries PROPERTIES OUTPUT_NAME queries)

find_package(benchmark REQUIRED)
add_executable(bench_engine engine.cpp)
target_link_libraries(bench_engine PRIVATE madloom::engine madloom_allocation_counter benchmark::benchmark_main)
set_target_properties(bench_engine PROPERTIES OUTPUT_NAME engine)

add_library(bench_replay MODULE replay.cpp)
target_link_libraries(bench_replay PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(bench_replay PROPERTIES PREFIX "" OUTPUT_NAME replay)

add_executable(bench_load load.cpp)
target_link_libraries(bench_load PRIVATE madloom::host)
set_target_properties(bench_load PROPERTIES OUTPUT_NAME load)
