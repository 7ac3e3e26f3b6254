find_package(PkgConfig REQUIRED)
pkg_check_modules(pcap REQUIRED IMPORTED_TARGET libpcap)
find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)

madloom_library(server USES madloom::control madloom::ipc USES_PRIVATELY PkgConfig::pcap)
target_include_directories(madloom_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
