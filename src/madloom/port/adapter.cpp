#include "madloom/port/adapter.hpp"

#include <algorithm>

namespace madloom {

std::optional<std::uint16_t> find_pkey_index(const PortStatus& port, PKey pkey) {
  for (const PKey wanted : {as_full_member(pkey), as_limited_member(pkey)}) {
    const auto found = std::ranges::find(port.pkeys, wanted);
    if (found != port.pkeys.end()) return static_cast<std::uint16_t>(found - port.pkeys.begin());
  }
  return std::nullopt;
}

}  // namespace madloom
