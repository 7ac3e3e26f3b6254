#pragma once

#include "madloom/hardware/node.hpp"

// What a node holds before any SM has written to it.
namespace madloom::hardware {

SwitchInfo initial_switch_info(const Topology::Node& identity);

/// Gives the port its first PortInfo, with the link down. It supports the rate that the topology
/// gives it, and everything slower and narrower.
void power_on(Port& port);

}  // namespace madloom::hardware
