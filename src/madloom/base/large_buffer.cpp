#include "madloom/base/large_buffer.hpp"

#include <memory>

#include <sys/mman.h>

namespace madloom {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// For the whole pages of a range. It is only advice: where a kernel refuses it, nothing is lost.
void advise(void* memory, std::size_t size_bytes, std::size_t unit_bytes, int advice) {
  if (std::align(unit_bytes, unit_bytes, memory, size_bytes) == nullptr) return;
  ::madvise(memory, size_bytes - size_bytes % unit_bytes, advice);
}

}  // namespace

void prepare_pages(void* memory, std::size_t size_bytes) {
  if (size_bytes < huge_page_bytes) return;
  advise(memory, size_bytes, huge_page_bytes, MADV_HUGEPAGE);
  // The ends get small pages, which cost far less in one call than in a fault each.
  char* const first = static_cast<char*>(memory);
  for (char* end : {first, first + size_bytes - huge_page_bytes}) {
    advise(end, huge_page_bytes, page_bytes, MADV_POPULATE_WRITE);
  }
}

}  // namespace madloom
