#include "madloom/ipc/spinner.hpp"

#include <algorithm>

#include <sched.h>

namespace madloom::ipc {

void Spinner::relax() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#endif
}

bool Spinner::should_poll() {
  const unsigned left = polls_to_skip_.load(relaxed);
  if (left > 0) polls_to_skip_.store(left - 1, relaxed);
  return left == 0;
}

// A poll cannot pay while the other side waits for this very core, so each failure in a row
// doubles the waits until the next try.
bool Spinner::note_poll(bool has_paid) {
  constexpr unsigned most_doublings = 10;
  const unsigned failures =
      has_paid ? 0 : std::min(failed_polls_.load(relaxed) + 1, most_doublings);
  failed_polls_.store(failures, relaxed);
  polls_to_skip_.store((1U << failures) - 1, relaxed);
  return has_paid;
}

bool Spinner::yield(TimePoint& now) {
  const TimePoint start = now;
  ::sched_yield();
  now = Clock::now();
  // A yield to a busy stranger costs a whole time slice, where a sleeper would be woken at once.
  // Resting in proportion keeps that cost to a few percent on a loaded machine.
  const Duration lost = now - start;
  if (lost < std::chrono::milliseconds(1)) return true;
  rest_until_.store(start + std::min<Duration>(32 * lost, std::chrono::milliseconds(250)), relaxed);
  return false;
}

}  // namespace madloom::ipc
