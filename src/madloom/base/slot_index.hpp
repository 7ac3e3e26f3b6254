#pragma once

#include <cstdint>
#include <vector>

#include "madloom/base/slot_pool.hpp"

namespace madloom {

/// Finds slots by a hash of their keys, which their owner keeps and compares. Several slots may
/// have one key. It takes 12 bytes a slot, and hashes that are close together touch memory that is
/// too, so it stays in the cache at sizes where an open-addressed table of keys does not.
class SlotIndex {
 public:
  /// The slot comes after all others of its hash.
  void insert(Slot slot, std::uint32_t hash) {
    if (slot >= links_.size()) links_.resize(slot + 1);
    if (++size_ > heads_.size()) grow();
    append(slot, hash);
  }

  void erase(Slot slot) {
    Slot* link = &heads_[links_[slot].hash & (heads_.size() - 1)];
    while (*link != slot) link = &links_[*link].next;
    *link = links_[slot].next;
    --size_;
  }

  /// The oldest slot of this hash that satisfies the predicate, or `no_slot`.
  template <class Predicate>
  Slot find(std::uint32_t hash, Predicate is_wanted) const {
    Slot slot = heads_[hash & (heads_.size() - 1)];
    while (slot != no_slot && (links_[slot].hash != hash || !is_wanted(slot)))
      slot = links_[slot].next;
    return slot;
  }

 private:
  struct Link {
    std::uint32_t hash = 0;
    Slot next = no_slot;
  };

  void append(Slot slot, std::uint32_t hash) {
    Slot* link = &heads_[hash & (heads_.size() - 1)];
    while (*link != no_slot) link = &links_[*link].next;
    *link = slot;
    links_[slot] = {hash};
  }

  void grow() {
    std::vector<Slot> old_heads(2 * heads_.size(), no_slot);
    heads_.swap(old_heads);
    for (Slot slot : old_heads) {
      while (slot != no_slot) {
        const Link link = links_[slot];
        append(slot, link.hash);
        slot = link.next;
      }
    }
  }

  std::vector<Slot> heads_ = std::vector<Slot>(8, no_slot);  // The size is a power of two.
  std::vector<Link> links_;                                  // By slot.
  std::size_t size_ = 0;
};

}  // namespace madloom
