#pragma once

#include <string_view>
#include <vector>

#include "madloom/topology/topology.hpp"

namespace madloom {

/// Whether it is an adapter inside a switch, such as a SHARP aggregation node.
bool is_built_in(const Topology& topology, NodeIndex node);

/// By node: 0 for adapters and routers, and for a switch its distance from the nearest host.
/// A switch that no host reaches has 1.
std::vector<unsigned> tiers_of(const Topology& topology);

/// The first word of an adapter's description, where by custom it is the name of the host.
/// It is empty if that cannot be one, as when the adapter still has its factory's description.
std::string_view host_name(const Topology::Node& node);

}  // namespace madloom
