#pragma once

#include <cstdint>
#include <cstring>

#include <endian.h>

#include "madloom/base/bytes.hpp"

namespace madloom {

/// A run of bits, counted as the specification does: bit 0 is the top bit of byte 0.
struct BitRange {
  unsigned offset = 0;
  unsigned size = 0;

  constexpr unsigned end() const { return offset + size; }
  constexpr unsigned first_byte() const { return offset / 8; }
  constexpr unsigned bytes_touched() const { return (offset % 8 + size + 7) / 8; }
  /// The largest number that fits.
  constexpr std::uint64_t max() const { return UINT64_MAX >> (64 - size); }
};

constexpr BitRange bits(unsigned offset, unsigned size) { return {offset, size}; }

/// Reads a big-endian number that touches at most eight bytes.
[[gnu::always_inline]] inline std::uint64_t load_bits(const std::uint8_t* data, BitRange range) {
  std::uint64_t word = 0;
  std::memcpy(&word, data + range.first_byte(), range.bytes_touched());
  return be64toh(word) << (range.offset % 8) >> (64 - range.size);
}

/// As `load_bits`, for a range that is known only at run time, where `memcpy` would be a call.
inline std::uint64_t gather_bits(const std::uint8_t* data, BitRange range) {
  std::uint64_t word = 0;
  for (unsigned index = 0; index < range.bytes_touched(); ++index) {
    word = word << 8 | data[range.first_byte() + index];
  }
  return word >> (-range.end() % 8) & range.max();
}

/// Writes the low bits of `value` and leaves the neighbours alone.
[[gnu::always_inline]] inline void store_bits(std::uint8_t* data, BitRange range,
                                              std::uint64_t value) {
  const unsigned shift = 64 - range.size - range.offset % 8;
  std::uint64_t word = 0;
  std::memcpy(&word, data + range.first_byte(), range.bytes_touched());
  word = htobe64((be64toh(word) & ~(range.max() << shift)) | (value & range.max()) << shift);
  std::memcpy(data + range.first_byte(), &word, range.bytes_touched());
}

}  // namespace madloom
