#pragma once

#include <cstddef>
#include <cstdint>

#include "madloom/base/bytes.hpp"

namespace madloom {

/// For tables keyed by TIDs and GUIDs. They often go in steps of a power of two, so every bit of
/// the key must reach the low bits of the hash.
struct MixingHash {
  std::size_t operator()(std::uint64_t value) const {
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    value = (value ^ value >> 32) * golden_ratio;
    value = (value ^ value >> 32) * golden_ratio;
    return value ^ value >> 32;
  }

  template <class Identifier>
  requires std::is_enum_v<Identifier> std::size_t operator()(Identifier identifier) const {
    return (*this)(raw(identifier));
  }
};

}  // namespace madloom
