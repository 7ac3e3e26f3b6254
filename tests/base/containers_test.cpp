#include <deque>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "madloom/base/recycling_queue.hpp"
#include "madloom/base/timer_queue.hpp"

namespace madloom {
namespace {

TEST(RecyclingQueue, KeepsOrderAcrossGrowthAndErasure) {
  std::mt19937 random(1);
  RecyclingQueue<int> queue;
  std::deque<int> model;
  for (int step = 0; step < 5000; ++step) {
    if (step % 500 == 499) {
      const auto is_odd = [](int value) { return value % 2 == 1; };
      queue.erase_if(is_odd);
      std::erase_if(model, is_odd);
    } else if (model.empty() || random() % 5 < 3) {
      queue.push() = model.emplace_back(step);
    } else {
      ASSERT_EQ(queue.front(), model.front());
      queue.pop();
      model.pop_front();
    }
    ASSERT_EQ(queue.size(), model.size());
  }
}

TEST(TimerQueue, ExpiresByDeadlineThenByOrderOfSetting) {
  std::mt19937 random(2);
  TimerQueue timers;
  std::map<Slot, std::pair<TimePoint, int>> model;
  for (int step = 0; step < 5000; ++step) {
    const auto slot = static_cast<Slot>(random() % 300);
    if (random() % 4 == 0) {
      timers.clear(slot);
      model.erase(slot);
    } else {
      model[slot] = {TimePoint(Duration(random() % 50)), step};
      timers.set(slot, model[slot].first);
    }
  }
  std::map<std::pair<TimePoint, int>, Slot> expected;
  for (const auto& [slot, when] : model) expected[when] = slot;
  for (const auto& [when, slot] : expected) {
    ASSERT_EQ(timers.next_deadline(), when.first);
    ASSERT_FALSE(timers.pop_expired(when.first - Duration(1)));
    ASSERT_EQ(timers.pop_expired(when.first), slot);
  }
  EXPECT_EQ(timers.next_deadline(), never);
}

}  // namespace
}  // namespace madloom
