#pragma once

#include <coroutine>

#include "madloom/async/list.hpp"
#include "madloom/base/slot_pool.hpp"
#include "madloom/base/time.hpp"
#include "madloom/base/timer_queue.hpp"

namespace madloom {

/// Something that waits for its turn to run.
class Waiter : public ListLink {
 public:
  virtual ~Waiter() = default;
  /// It may destroy the waiter.
  virtual void wake() = 0;
};

/// A suspended coroutine, and the start of an awaitable.
class Suspension : public Waiter {
 public:
  static bool await_ready() { return false; }
  static void await_resume() {}
  void wake() override { coroutine.resume(); }

  std::coroutine_handle<> coroutine;
};

class Sleep;

/// The ready queue and the timers of one thread. It reads no clock and never blocks. It must
/// outlive the tasks that use it.
class Scheduler {
 public:
  void post(Waiter& waiter) { ready_.push_back(waiter); }
  void post_first(Waiter& waiter) { ready_.push_front(waiter); }

  /// Wakes the waiters in order, until none is ready.
  void run_ready();
  /// Whether the caller was woken by `run_ready`.
  bool is_running() const { return is_running_; }
  bool has_ready() const { return !ready_.empty(); }

  /// Makes ready the sleepers that are due.
  void handle_timeout(TimePoint now);
  TimePoint next_deadline() const { return timers_.next_deadline(); }

  Sleep sleep_until(TimePoint deadline);

 private:
  friend class Sleep;

  List<Waiter> ready_;
  TimerQueue timers_;
  SlotPool<Sleep*> sleepers_;
  bool is_running_ = false;
};

/// Await it to pause until a deadline.
class [[nodiscard]] Sleep : public Suspension {
 public:
  Sleep(Scheduler& scheduler, TimePoint deadline) : scheduler_(scheduler), deadline_(deadline) {}
  ~Sleep() override;

  void await_suspend(std::coroutine_handle<> awaiter);

 private:
  Scheduler& scheduler_;
  TimePoint deadline_;
  Slot slot_ = no_slot;
};

/// Lets tasks wait until a condition may have changed: `while (!ready) co_await signal.wait();`
class Signal {
 public:
  class [[nodiscard]] Wait : public Suspension {
   public:
    explicit Wait(Signal& signal) : signal_(signal) {}
    void await_suspend(std::coroutine_handle<> awaiter) {
      coroutine = awaiter;
      signal_.waiting_.push_back(*this);
    }

   private:
    Signal& signal_;
  };

  explicit Signal(Scheduler& scheduler) : scheduler_(scheduler) {}

  Wait wait() { return Wait(*this); }
  void notify_all();

 private:
  Scheduler& scheduler_;
  List<Waiter> waiting_;
};

}  // namespace madloom
