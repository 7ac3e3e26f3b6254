#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

#include "madloom/async/task_group.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct Async : testing::Test {
  template <class T>
  T run(Task<T> task) {
    task.start();
    for (scheduler.run_ready(); !task.is_done(); scheduler.run_ready()) {
      now = scheduler.next_deadline();
      if (now == never) throw std::logic_error("the task waits for ever");
      scheduler.handle_timeout(now);
    }
    return task.take();
  }

  /// Logs "+NAME" when it starts, "NAME" when it finishes, and "~NAME" when its frame goes.
  Task<> work(std::string name, Duration time) {
    const auto on_exit = [&](std::string* text) { log.push_back("~" + *text); };
    const std::unique_ptr<std::string, decltype(on_exit)> guard(&name, on_exit);
    log.push_back("+" + name);
    co_await scheduler.sleep_until(now + time);
    log.push_back(name);
  }

  Task<int> after(Duration time, int value) {
    most_at_once = std::max(most_at_once, ++at_once);
    co_await scheduler.sleep_until(now + time);
    --at_once;
    if (value < 0) throw std::runtime_error("negative");
    co_return value;
  }

  Scheduler scheduler;
  TimePoint now;
  std::vector<std::string> log;
  int at_once = 0;
  int most_at_once = 0;
};

Task<int> one() { co_return 1; }

Task<int> add_ones(int count) {
  int sum = 0;
  while (count-- > 0) sum += co_await one();
  co_return sum;
}

template <class T>
Task<> discard(Task<T> task) {
  co_await task;
}

Task<> then_cancel(Task<> task, TaskGroup& group) {
  co_await task;
  group.cancel();
}

TEST_F(Async, AMillionTasksThatFinishAtOnceDoNotGrowTheStack) {
  EXPECT_EQ(run(add_ones(1'000'000)), 1'000'000);
}

TEST_F(Async, GroupStartsTasksInOrderWithinItsWindow) {
  TaskGroup group(scheduler, 2);
  group.spawn(work("a", 3s));
  group.spawn(work("b", 1s));
  group.spawn(work("c", 1s));
  run(group.join());
  EXPECT_THAT(log, ElementsAre("+a", "+b", "b", "~b", "+c", "c", "~c", "a", "~a"));
}

TEST_F(Async, DestroyingAGroupCancelsItsTasksAndTheirTimers) {
  {
    TaskGroup group(scheduler, 1);
    group.spawn(work("a", 1s));
    group.spawn(work("b", 1s));
    scheduler.run_ready();
  }
  EXPECT_THAT(log, ElementsAre("+a", "~a"));
  EXPECT_EQ(scheduler.next_deadline(), never);
  EXPECT_FALSE(scheduler.has_ready());
}

TEST_F(Async, TaskThatCancelsItsGroupStopsOneThatIsAlreadyReady) {
  TaskGroup group(scheduler);
  group.spawn(then_cancel(work("a", 1s), group));
  group.spawn(work("b", 1s));
  run(group.join());
  EXPECT_THAT(log, ElementsAre("+a", "+b", "a", "~a", "~b"));

  group.spawn(work("c", 1s));
  run(group.join());
  EXPECT_EQ(log.back(), "~c");
}

TEST_F(Async, ExceptionCancelsTheGroupAndReachesItsJoiner) {
  TaskGroup group(scheduler);
  group.spawn(work("a", 5s));
  group.spawn(discard(after(1s, -1)));
  EXPECT_THROW(run(group.join()), std::runtime_error);
  EXPECT_THAT(log, ElementsAre("+a", "~a"));
}

TEST_F(Async, CollectKeepsTheOrderOfItsItemsAndItsWindow) {
  const std::vector<int> items{5, 1, 4, 2, 3};
  EXPECT_EQ(run(collect(scheduler, items, 3, [&](int item) { return after(item * 1s, item); })),
            items);
  EXPECT_EQ(most_at_once, 3);
}

TEST_F(Async, UntilGivesTheValueOrCancelsAtTheDeadline) {
  EXPECT_EQ(run(until(scheduler, now + 2s, after(1s, 7))), 7);
  EXPECT_EQ(run(until(scheduler, now + 2s, after(9s, 7))), std::nullopt);
  EXPECT_EQ(now, TimePoint(3s));
  EXPECT_EQ(scheduler.next_deadline(), never);
}

}  // namespace
}  // namespace madloom
