#pragma once

#include <optional>
#include <vector>

#include "madloom/hardware/chance.hpp"
#include "madloom/hardware/node.hpp"
#include "madloom/hardware/packet.hpp"
#include "madloom/smi/directed_route.hpp"

namespace madloom::hardware {

/// How a packet's journey ended.
struct Trip {
  Port* entry = nullptr;  ///< The port by which it entered its last node, or left its first.
  unsigned hops = 0;
  std::optional<Loss> loss;
};

/// Takes a packet from an end port as far as it goes, hop by hop: through the forwarding tables,
/// along its directed route, or both. It moves the counters of the ports that it passes.
Trip carry(Packet& packet, Port& source, Chance& chance);

struct Path {
  std::vector<Port*> exits;  ///< The ports that data leaves by, in order.
  std::optional<Loss> loss;
};

/// Where data for `dlid` would go from an end port. It moves no counter.
Path trace(Port& source, Lid dlid);

inline smi::Station station_at(const Port& port) {
  return {port.node->is_switch(), static_cast<std::uint8_t>(port.node->port_count), port.number};
}

}  // namespace madloom::hardware
