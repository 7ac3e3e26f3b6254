find_package(nlohmann_json REQUIRED)
madloom_library(topology USES madloom::wire tsl::robin_map USES_PRIVATELY nlohmann_json::nlohmann_json)

# The page goes into the library as one raw string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
file(READ page.html page)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
target_include_directories(madloom_topology PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
