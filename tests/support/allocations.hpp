#pragma once

#include <cstddef>

namespace madloom {

/// How often this program has called operator new. Link madloom_allocation_counter to use it.
std::size_t allocation_count();
/// How much it has asked for in all.
std::size_t allocated_bytes();

}  // namespace madloom
