#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace madloom {

using Slot = std::uint32_t;
inline constexpr Slot no_slot = UINT32_MAX;

/// Objects with small dense numbers and stable addresses. A released object is not destroyed:
/// `acquire` hands it out again with its buffers still allocated, and the caller overwrites it.
template <class T>
class SlotPool {
 public:
  Slot acquire() {
    if (free_.empty()) {
      objects_.push_back(std::make_unique<T>());
      return end() - 1;
    }
    const Slot slot = free_.back();
    free_.pop_back();
    return slot;
  }

  void release(Slot slot) { free_.push_back(slot); }

  T& operator[](Slot slot) { return *objects_[slot]; }
  const T& operator[](Slot slot) const { return *objects_[slot]; }

  std::size_t in_use() const { return objects_.size() - free_.size(); }
  /// One more than the highest slot ever acquired.
  Slot end() const { return static_cast<Slot>(objects_.size()); }

 private:
  std::vector<std::unique_ptr<T>> objects_;
  std::vector<Slot> free_;
};

}  // namespace madloom
