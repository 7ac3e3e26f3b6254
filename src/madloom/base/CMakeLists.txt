find_package(nlohmann_json REQUIRED)
madloom_library(base USES fmt::fmt tl::expected USES_PRIVATELY nlohmann_json::nlohmann_json)
