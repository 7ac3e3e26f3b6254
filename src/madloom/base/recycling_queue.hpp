#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace madloom {

/// A first-in, first-out queue that never destroys an element. `push` hands back one that was
/// popped before, with its buffers still allocated, and the caller overwrites it.
/// References last until the next `push`.
template <class T>
class RecyclingQueue {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  T& front() { return slots_[head_]; }
  T& operator[](std::size_t index) { return slots_[(head_ + index) & (slots_.size() - 1)]; }

  T& push() {
    if (size_ == slots_.size()) grow();
    return (*this)[size_++];
  }

  void pop() {
    // Starting over when empty keeps light traffic in the same few cached slots.
    head_ = --size_ == 0 ? 0 : (head_ + 1) & (slots_.size() - 1);
  }

  template <class Predicate>
  void erase_if(Predicate unwanted) {
    std::size_t kept = 0;
    for (std::size_t index = 0; index < size_; ++index) {
      if (unwanted((*this)[index])) continue;
      if (kept != index) std::swap((*this)[kept], (*this)[index]);
      ++kept;
    }
    size_ = kept;
  }

 private:
  void grow() {
    std::rotate(slots_.begin(), slots_.begin() + static_cast<std::ptrdiff_t>(head_), slots_.end());
    head_ = 0;
    slots_.resize(std::max<std::size_t>(4, 2 * slots_.size()));
  }

  std::vector<T> slots_;  // The size is a power of two.
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};

}  // namespace madloom
