#include "madloom/async/task_group.hpp"

#include <memory>
#include <utility>

namespace madloom {

/// It is in one of the group's lists, which own it, and its `starter` is in the ready queue.
struct TaskGroup::Member : ListLink {
  struct Starter : Waiter {
    void wake() override { task.start(); }
    Task<> task;
  };

  Starter starter;
  std::uint64_t cancellations_before = 0;
};

TaskGroup::TaskGroup(Scheduler& scheduler, std::size_t window)
    : scheduler_(scheduler), window_(std::max<std::size_t>(window, 1)), emptied_(scheduler) {}

TaskGroup::~TaskGroup() {
  cancel();
  destroy_ended();
}

void TaskGroup::spawn(Task<> task) {
  if (exception_) return;
  auto member = std::make_unique<Member>();
  member->starter.task = supervise(*member, std::move(task));
  member->cancellations_before = cancellations_;
  queued_.push_back(*member.release());
  ++size_;
  start_queued();
}

Task<> TaskGroup::join() {
  while (size_ > 0) co_await emptied_.wait();
  if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
}

void TaskGroup::cancel() {
  while (!running_.empty()) ended_.push_back(running_.pop_front());
  while (!queued_.empty()) ended_.push_back(queued_.pop_front());
  size_ = running_count_ = 0;
  ++cancellations_;
  emptied_.notify_all();
  if (!scheduler_.is_running()) return destroy_ended();
  // The caller may be one of the tasks. Going first keeps the others from running again.
  scheduler_.post_first(*this);
}

void TaskGroup::destroy_ended() {
  while (!ended_.empty()) delete &ended_.pop_front();
}

Task<> TaskGroup::supervise(Member& member, Task<> task) {
  try {
    co_await task;
  } catch (...) {
    exception_ = std::current_exception();
    cancel();
  }
  if (member.cancellations_before != cancellations_) co_return;
  ended_.push_back(member);
  scheduler_.post_first(*this);
  --running_count_;
  if (--size_ == 0) emptied_.notify_all();
  start_queued();
}

void TaskGroup::start_queued() {
  for (; running_count_ < window_ && !queued_.empty(); ++running_count_) {
    Member& member = queued_.pop_front();
    running_.push_back(member);
    scheduler_.post(member.starter);
  }
}

}  // namespace madloom
