#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace madloom {

/// A view, which lasts as long as what it was taken from. A `Buffer` owns its bytes.
using Bytes = std::span<const std::uint8_t>;
using MutableBytes = std::span<std::uint8_t>;
using Buffer = std::vector<std::uint8_t>;

/// The number behind an identifier or enumerator.
template <class Enum>
requires std::is_enum_v<Enum>
constexpr auto raw(Enum value) { return static_cast<std::underlying_type_t<Enum>>(value); }

/// Empties a buffer that will be used again. It keeps room for an ordinary packet, so that steady
/// traffic allocates nothing, but not the room that one huge message needed.
inline void recycle(Buffer& buffer) {
  constexpr std::size_t kept_bytes = 4096;
  if (buffer.capacity() > kept_bytes) Buffer().swap(buffer);
  buffer.clear();
}

}  // namespace madloom
