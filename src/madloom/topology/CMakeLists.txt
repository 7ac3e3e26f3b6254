find_package(nlohmann_json REQUIRED)
madloom_library(topology USES madloom::wire tsl::robin_map USES_PRIVATELY nlohmann_json::nlohmann_json)
