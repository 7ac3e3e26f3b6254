#include "support/allocations.hpp"

#include <cstdlib>
#include <new>

namespace {

std::size_t count = 0;
std::size_t bytes = 0;

}  // namespace

std::size_t madloom::allocation_count() { return count; }
std::size_t madloom::allocated_bytes() { return bytes; }

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++count;
  bytes += size;
  return std::malloc(size == 0 ? 1 : size);
}

void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }

void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
