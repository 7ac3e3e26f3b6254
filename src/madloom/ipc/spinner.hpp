#pragma once

#include <algorithm>
#include <atomic>

#include <sched.h>

#include "madloom/base/time.hpp"

namespace madloom::ipc {

/// Waits briefly without sleeping, since waking a core takes far longer than answering a MAD.
/// It yields, so that two sides on one core take turns.
class Spinner {
 public:
  /// How long after the last traffic it is worth spinning.
  static constexpr Duration patience = std::chrono::microseconds(100);

  /// Yields once. False if the time is up, or the caller should sleep instead.
  bool spin(TimePoint until) {
    const TimePoint start = Clock::now();
    if (start >= until || start < rest_until_.load(std::memory_order_relaxed)) return false;
    ::sched_yield();
    // A yield to a busy stranger costs a whole time slice, where a sleeper would be woken at once.
    // Resting in proportion keeps that cost to a few percent on a loaded machine.
    const Duration lost = Clock::now() - start;
    if (lost < std::chrono::milliseconds(1)) return true;
    rest_until_.store(start + std::min<Duration>(32 * lost, std::chrono::milliseconds(250)),
                      std::memory_order_relaxed);
    return false;
  }

 private:
  std::atomic<TimePoint> rest_until_{};
};

}  // namespace madloom::ipc
