#include "madloom/async/scheduler.hpp"

namespace madloom {

void Scheduler::run_ready() {
  // Tasks keep what they throw for their owners, so nothing is thrown through here.
  is_running_ = true;
  while (!ready_.empty()) ready_.pop_front().wake();
  is_running_ = false;
}

void Scheduler::handle_timeout(TimePoint now) {
  while (const auto slot = timers_.pop_expired(now)) post(*sleepers_[*slot]);
}

Sleep Scheduler::sleep_until(TimePoint deadline) { return {*this, deadline}; }

void Sleep::await_suspend(std::coroutine_handle<> awaiter) {
  coroutine = awaiter;
  if (slot_ == no_slot) slot_ = scheduler_.sleepers_.acquire();
  scheduler_.sleepers_[slot_] = this;
  scheduler_.timers_.set(slot_, deadline_);
}

Sleep::~Sleep() {
  if (slot_ == no_slot) return;
  scheduler_.timers_.clear(slot_);
  scheduler_.sleepers_.release(slot_);
}

void Signal::notify_all() {
  while (!waiting_.empty()) scheduler_.post(waiting_.pop_front());
}

}  // namespace madloom
