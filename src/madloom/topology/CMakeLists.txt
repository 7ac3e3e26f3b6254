madloom_library(topology USES madloom::wire tsl::robin_map)
