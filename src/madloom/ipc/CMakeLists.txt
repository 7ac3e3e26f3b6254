madloom_library(ipc USES madloom::port madloom::smi tsl::robin_map Threads::Threads)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Without this, a prefetch for writing is one for reading. Old processors ignore the instruction.
  target_compile_options(madloom_ipc PRIVATE -mprfchw)
endif()
