add_executable(threaded_client threaded_client.cpp)
target_link_libraries(threaded_client PRIVATE madloom::wire madloom_dropin Threads::Threads)
add_test(NAME DropIn.ServesSeveralSendersAndACancelledReceiver
         COMMAND madloom_cli sim run fat-tree:4 --sm none -- $<TARGET_FILE:threaded_client>)
if(MADLOOM_SANITIZE)
  # The replacement is preloaded ahead of the sanitizer's runtime, and replaces nothing of it.
  # A cancelled thread leaves its frames poisoned, unless they are kept off the real stack.
  set_tests_properties(DropIn.ServesSeveralSendersAndACancelledReceiver
                       PROPERTIES ENVIRONMENT
                       ASAN_OPTIONS=verify_asan_link_order=0:detect_stack_use_after_return=1)
endif()
