#pragma once

#include <optional>
#include <vector>

#include "madloom/client/smp_route.hpp"
#include "madloom/topology/json.hpp"
#include "madloom/topology/topology.hpp"
#include "madloom/wire/port_rates.hpp"

namespace madloom {

/// What a port said about itself.
struct PortDetail {
  std::optional<PortInfo> info;
  bool is_fdr10 = false;
  bool supports_fdr10 = false;
};

/// What a discovery found. One made from a saved topology has neither details nor routes.
struct Survey {
  Topology topology;
  std::vector<Unreachable> unreachable;
  std::vector<std::vector<PortDetail>> details;  ///< By node, then by port number.
  std::vector<SmpRoute> routes;                  ///< By node: to each switch, and to the origin.

  PortDetail& operator[](PortRef port) { return details[port.node][port.number]; }
  const PortDetail& operator[](PortRef port) const { return details[port.node][port.number]; }

  /// Ports with a cable, including those whose far end did not answer, in order.
  std::vector<PortRef> connected_ports() const;

  /// The speeds that a port with a PortInfo shows, without fields that its node does not vouch for.
  SpeedBits vouched_for(PortRef port, SpeedBits speeds) const;
  /// Nothing if the port has no PortInfo, or one with an unknown width or speed.
  std::optional<LinkRate> active_rate(PortRef port) const;
};

/// Puts the nodes in an order that does not depend on which reply came first.
Survey in_order(Survey found);

/// Each once, by node and then by number.
std::vector<PortRef> in_order(std::vector<PortRef> ports);

/// The port whose LID and capabilities stand for this one: port 0 on a switch.
inline PortRef end_port_of(const Topology& topology, PortRef port) {
  return {port.node, topology.nodes[port.node].is_switch() ? 0 : port.number};
}

inline bool holds_lid(const Topology::Port& end_port, Lid lid) {
  return end_port.lid != Lid{} && raw(lid) - raw(end_port.lid) < 1U << end_port.lmc;
}

/// Where a directed SMP goes: to a switch or the origin, and then out of `exit` unless that is 0.
struct Way {
  NodeIndex node = 0;
  unsigned exit = 0;

  SmpRoute along(const SmpRoute& route) const { return exit == 0 ? route : route.then(exit); }
};

/// To the agent that answers for a port. An adapter's port must be the origin or have a cable.
Way way_to(const Topology& topology, PortRef port);

/// The shortest route to a switch among those that share the fewest cables with `avoided`.
/// Nothing if the known cables give none of 63 hops or fewer.
std::optional<SmpRoute> find_route(const Topology& topology, NodeIndex to,
                                   const SmpRoute& avoided = {});

/// The entry for a request that went this way and failed.
Unreachable unreachable_at(const Survey& survey, Way way, const Error& error);

}  // namespace madloom
