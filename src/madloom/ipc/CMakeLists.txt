madloom_library(ipc USES madloom::port madloom::smi tsl::robin_map Threads::Threads)
