# A module of its own, since loading the HTTP library and its OpenSSL takes longer than most commands.
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

add_library(madloom_http MODULE metrics_site.cpp)
target_include_directories(madloom_http PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(madloom_http PRIVATE PkgConfig::httplib)
set_target_properties(madloom_http PROPERTIES
                      PREFIX ""
                      OUTPUT_NAME http
                      LIBRARY_OUTPUT_DIRECTORY ${MADLOOM_PRIVATE_DIR})
