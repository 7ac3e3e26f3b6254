#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "madloom/base/slot_pool.hpp"
#include "madloom/base/time.hpp"

namespace madloom {

/// At most one deadline for each slot. Equal deadlines expire in the order in which they were set,
/// so that a simulation replays exactly.
class TimerQueue {
 public:
  /// Starts or moves the slot's timer. A deadline of `never` stops it.
  void set(Slot slot, TimePoint deadline);
  void clear(Slot slot);

  TimePoint next_deadline() const { return heap_.empty() ? never : heap_.front().deadline; }
  /// Stops and returns the earliest timer that is due.
  std::optional<Slot> pop_expired(TimePoint now);

 private:
  struct Entry {
    TimePoint deadline;
    std::uint64_t order;
    Slot slot;

    bool before(const Entry& other) const {
      return deadline != other.deadline ? deadline < other.deadline : order < other.order;
    }
  };

  void settle(std::size_t hole, const Entry& entry);
  void place(std::size_t position, const Entry& entry);

  std::vector<Entry> heap_;
  std::vector<std::uint32_t> positions_;  // By slot.
  std::uint64_t next_order_ = 0;
};

}  // namespace madloom
