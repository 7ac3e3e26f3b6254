#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iterator>
#include <optional>
#include <vector>

#include "madloom/async/scheduler.hpp"
#include "madloom/async/task.hpp"

namespace madloom {

/// Owns tasks that run side by side, at most `window` at once, and starts them in order.
/// Destroying the group cancels them, so one of its own tasks must not do that.
class TaskGroup : private Waiter {
 public:
  explicit TaskGroup(Scheduler& scheduler, std::size_t window = SIZE_MAX);
  ~TaskGroup() override;

  /// The group's own tasks may call this too.
  void spawn(Task<> task);

  /// Waits until no task is left. If one threw, the rest were cancelled, and it is thrown again.
  Task<> join();

  /// Cancels every task so far. One that calls this itself goes on up to its next suspension.
  void cancel();

  /// How many tasks have neither finished nor been cancelled.
  std::size_t size() const { return size_; }

 private:
  struct Member;

  void wake() override { destroy_ended(); }
  void destroy_ended();
  Task<> supervise(Member& member, Task<> task);
  void start_queued();

  Scheduler& scheduler_;
  std::size_t window_;
  std::size_t size_ = 0;
  std::size_t running_count_ = 0;
  std::uint64_t cancellations_ = 0;
  List<Member> queued_;
  List<Member> running_;
  List<Member> ended_;  // A coroutine cannot be destroyed while it runs, so these wait for `wake`.
  Signal emptied_;
  std::exception_ptr exception_;
};

/// Awaits `work(item)` for each item, at most `window` at once. Only that many coroutines exist at
/// a time, however many items there are. The items must outlive the task.
template <class Items, class Work>
Task<> for_each(Scheduler& scheduler, Items& items, std::size_t window, Work work) {
  using Iterator = decltype(std::begin(items));
  static_assert(std::is_same_v<decltype(work(*std::begin(items))), Task<>>,
                "for_each would discard the tasks' values and errors: use collect");
  constexpr auto worker = [](Iterator& next, Iterator end, Work& shared) -> Task<> {
    while (next != end) {
      auto task = shared(*next++);
      co_await task;
    }
  };
  Iterator next = std::begin(items);
  TaskGroup workers(scheduler);
  const std::size_t count = std::min(std::max<std::size_t>(window, 1), std::size(items));
  while (workers.size() < count) workers.spawn(worker(next, std::end(items), work));
  co_await workers.join();
}

/// As `for_each`, and gives the tasks' values in the order of the items.
template <class Items, class Work,
          class Value = typename std::invoke_result_t<
              Work&, decltype(*std::begin(std::declval<Items&>()))>::Value>
Task<std::vector<Value>> collect(Scheduler& scheduler, Items& items, std::size_t window,
                                 Work work) {
  constexpr auto store = [](Task<Value> task, Value& place) -> Task<> { place = co_await task; };
  std::vector<Value> values(std::size(items));
  auto place = values.begin();
  auto all =
      for_each(scheduler, items, window, [&](auto& item) { return store(work(item), *place++); });
  co_await all;
  co_return values;
}

/// The task's value, or nothing if the deadline came first, in which case the task is cancelled.
template <class T>
Task<std::optional<T>> until(Scheduler& scheduler, TimePoint deadline, Task<T> task) {
  constexpr auto finish = [](TaskGroup& race, Task<T> work, std::optional<T>& value) -> Task<> {
    value.emplace(co_await work);
    race.cancel();
  };
  constexpr auto expire = [](TaskGroup& race, Scheduler& timers, TimePoint when) -> Task<> {
    co_await timers.sleep_until(when);
    race.cancel();
  };
  std::optional<T> value;
  TaskGroup race(scheduler);
  race.spawn(finish(race, std::move(task), value));
  race.spawn(expire(race, scheduler, deadline));
  co_await race.join();
  co_return value;
}

}  // namespace madloom
