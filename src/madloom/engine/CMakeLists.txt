madloom_library(engine USES madloom::port madloom::rmpp madloom::smi tsl::robin_map)
