#include "madloom/base/large_buffer.hpp"

#include <memory>

#include <sys/mman.h>

namespace madloom {

void prefer_huge_pages(void* memory, std::size_t size_bytes) {
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
  if (std::align(huge_page_bytes, huge_page_bytes, memory, size_bytes) == nullptr) return;
  // Only advice: a kernel without huge pages refuses it, and nothing is lost.
  ::madvise(memory, size_bytes - size_bytes % huge_page_bytes, MADV_HUGEPAGE);
}

}  // namespace madloom
