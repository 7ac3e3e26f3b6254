#include "madloom/base/timer_queue.hpp"

#include <algorithm>

namespace madloom {
namespace {

constexpr std::uint32_t stopped = UINT32_MAX;
constexpr std::size_t children = 4;  // A shallow heap touches fewer cache lines.

}  // namespace

void TimerQueue::set(Slot slot, TimePoint deadline) {
  if (deadline == never) return clear(slot);
  if (slot >= positions_.size()) positions_.resize(slot + 1, stopped);
  std::size_t hole = positions_[slot];
  if (hole == stopped) {
    hole = heap_.size();
    heap_.emplace_back();
  }
  settle(hole, {deadline, next_order_++, slot});
}

void TimerQueue::clear(Slot slot) {
  if (slot >= positions_.size() || positions_[slot] == stopped) return;
  const std::size_t hole = positions_[slot];
  positions_[slot] = stopped;
  const Entry last = heap_.back();
  heap_.pop_back();
  if (hole < heap_.size()) settle(hole, last);
}

std::optional<Slot> TimerQueue::pop_expired(TimePoint now) {
  if (heap_.empty() || heap_.front().deadline > now) return std::nullopt;
  const Slot slot = heap_.front().slot;
  clear(slot);
  return slot;
}

void TimerQueue::settle(std::size_t hole, const Entry& entry) {
  while (hole > 0 && entry.before(heap_[(hole - 1) / children])) {
    place(hole, heap_[(hole - 1) / children]);
    hole = (hole - 1) / children;
  }
  for (std::size_t first = hole * children + 1; first < heap_.size(); first = hole * children + 1) {
    std::size_t earliest = first;
    for (std::size_t child = first + 1; child < std::min(first + children, heap_.size()); ++child) {
      if (heap_[child].before(heap_[earliest])) earliest = child;
    }
    if (!heap_[earliest].before(entry)) break;
    place(hole, heap_[earliest]);
    hole = earliest;
  }
  place(hole, entry);
}

void TimerQueue::place(std::size_t position, const Entry& entry) {
  heap_[position] = entry;
  positions_[entry.slot] = static_cast<std::uint32_t>(position);
}

}  // namespace madloom
