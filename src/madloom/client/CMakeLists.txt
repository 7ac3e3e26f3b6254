madloom_library(client USES madloom::async madloom::port USES_PRIVATELY tsl::robin_map)
