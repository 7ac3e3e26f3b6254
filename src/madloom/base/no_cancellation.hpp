#pragma once

#include <pthread.h>

namespace madloom {

/// While it lives, a `pthread_cancel` of this thread waits. Most system calls would act on one,
/// which aborts the process in a destructor, and elsewhere leaves a protocol's step half done.
class NoCancellation {
 public:
  NoCancellation() { ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous_); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;
  ~NoCancellation() { ::pthread_setcancelstate(previous_, nullptr); }

 private:
  int previous_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace madloom
