#pragma once

#include <cstddef>

#include "madloom/base/bytes.hpp"
#include "madloom/wire/identifiers.hpp"

namespace madloom {

/// For tables that index by a hash's low bits, which many GUIDs share. The mix is MurmurHash3's.
struct GuidHash {
  std::size_t operator()(Guid guid) const {
    std::uint64_t bits = raw(guid);
    bits = (bits ^ (bits >> 33)) * 0xFF51'AFD7'ED55'8CCD;
    bits = (bits ^ (bits >> 33)) * 0xC4CE'B9FE'1A85'EC53;
    return bits ^ (bits >> 33);
  }
};

}  // namespace madloom
