find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)

madloom_library(server USES madloom::control madloom::ipc)
target_include_directories(madloom_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
