#pragma once

#include <atomic>

#include "madloom/base/time.hpp"

namespace madloom::ipc {

/// Waits briefly without sleeping, since waking a core takes far longer than answering a MAD.
/// It polls first, because even a yield takes longer than an answer from another core. Then it
/// yields, so that two sides on one core take turns. Threads may share one.
class Spinner {
 public:
  /// How long after the last traffic it is worth spinning.
  static constexpr Duration patience = std::chrono::microseconds(100);

  /// False if the time is up, or the caller should sleep instead.
  template <class IsReady>
  bool spin(TimePoint until, IsReady is_ready) {
    TimePoint now = Clock::now();
    if (is_resting(now)) return false;
    if (should_poll()) {
      for (const TimePoint give_up = now + longest_poll; now < give_up; now = Clock::now()) {
        if (is_ready()) return note_poll(true);
        if (now >= until) return false;
        relax();
      }
      note_poll(false);
    }
    while (!is_ready()) {
      if (now >= until || !yield(now)) return false;
    }
    return true;
  }

  /// Other programs want the core, so spinning would only delay the caller.
  bool is_resting(TimePoint now) const { return now < rest_until_.load(relaxed); }

 private:
  static constexpr auto relaxed = std::memory_order_relaxed;
  static constexpr Duration longest_poll = std::chrono::microseconds(25);

  static void relax();
  bool should_poll();
  bool note_poll(bool has_paid);
  bool yield(TimePoint& now);

  // Only hints, so an update that is lost between threads does no harm.
  std::atomic<TimePoint> rest_until_{};
  std::atomic<unsigned> failed_polls_ = 0;  // In a row.
  std::atomic<unsigned> polls_to_skip_ = 0;
};

}  // namespace madloom::ipc
