#pragma once

#include <cstdint>
#include <optional>

#include "madloom/wire/mad.hpp"

namespace madloom {

/// The global routing header of a packet.
struct GlobalRoute {
  Gid gid;                     ///< The peer's.
  std::uint8_t gid_index = 0;  ///< Which of our own GIDs.
  std::uint8_t hop_limit = 0xFF;
  std::uint8_t traffic_class = 0;
  std::uint32_t flow_label = 0;

  bool operator==(const GlobalRoute&) const = default;
};

/// The other end of a message. The address of a received request can be used for its reply.
struct Address {
  Lid lid{};
  std::uint32_t qpn = 1;
  std::uint32_t qkey = qp1_qkey;
  std::uint16_t pkey_index = 0;
  std::uint8_t sl = 0;
  std::uint8_t path_bits = 0;  ///< Which of our own LIDs, where LMC gives the port several.
  std::optional<GlobalRoute> grh;

  bool operator==(const Address&) const = default;
};

/// Where an SMP goes. A purely directed one uses the permissive LID.
constexpr Address smp_address(Lid lid = permissive_lid) {
  return {.lid = lid, .qpn = 0, .qkey = 0, .grh = std::nullopt};
}

}  // namespace madloom
