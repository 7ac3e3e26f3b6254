#pragma once

#include "madloom/hardware/request.hpp"

namespace madloom::hardware {

/// Whether the subnet management agent serves this attribute. SMInfo, for one, is an SM's.
bool sma_serves(const Node& node, std::uint16_t attribute);

/// The status of the reply, or nothing if the M_Key is refused.
std::optional<MadStatus> serve_smp(Request& request);

NodeInfo node_info(const Port& entry);
/// As a Get that came in by `entry` would show it.
PortInfo port_info(const Port& port, const Port& entry);

}  // namespace madloom::hardware
