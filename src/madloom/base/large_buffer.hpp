#pragma once

#include <cstddef>

namespace madloom {

/// Spares most page faults of memory that is about to be filled, if there is enough of it.
void prepare_pages(void* memory, std::size_t size_bytes);

/// `reserve`, for a vector or string that may be large. Filling megabytes of small pages costs
/// more in page faults than in copying.
template <class Container>
void reserve_large(Container& container, std::size_t count) {
  if (count <= container.capacity()) return;
  container.reserve(count);
  prepare_pages(container.data(), count * sizeof(typename Container::value_type));
}

/// Makes room for `needed` bytes of a message that its sender says has `announced`. That costs at
/// most eight times what is needed, and the steps copy at most a seventh of the message.
template <class Container>
void reserve_towards(Container& container, std::size_t needed, std::size_t announced) {
  if (needed <= container.capacity()) return;
  while (announced / 8 >= needed) announced /= 8;
  reserve_large(container, announced);
}

}  // namespace madloom
