#pragma once

#include "madloom/client/client.hpp"
#include "madloom/fabric/local_port.hpp"
#include "support/results.hpp"

namespace madloom {

/// Four hosts with LIDs 1 to 4, on a switch with LID 5. Host 1 configured it, through SMPs.
struct StarFabric {
  static constexpr unsigned host_count = 4;
  static constexpr Lid switch_lid{5};

  explicit StarFabric(const FabricOptions& options = {}) : fabric(make_star(), options) {
    configure(Lid{1});
  }

  static PortRef host(unsigned lid) { return {lid - 1, 1}; }

  /// Does what a subnet manager at this LID would.
  void configure(Lid sm_lid) {
    LocalPort port(fabric, host(1));
    Client client(port);
    const auto set_port = [&](SmpRoute route, unsigned number, Lid lid, PortState state) {
      PortInfo info = must(client.run(client.smp.get<PortInfo>(route, number)));
      if (info[PortInfo::port_state] >= state) state = PortState::no_change;
      info.set(PortInfo::port_state, state).set(PortInfo::physical_state, PhysicalState::no_change);
      info.set(PortInfo::lid, lid).set(PortInfo::master_sm_lid, sm_lid);
      info.set(PortInfo::gid_prefix, default_gid_prefix);
      must(client.run(client.smp.set(route, info, number)));
    };
    const SmpRoute hub = SmpRoute::directed({1});
    LinearForwardingTable table;
    for (unsigned lid = 1; lid <= host_count; ++lid)
      table.set(LinearForwardingTable::ports, lid, lid);
    must(client.run(client.smp.set(hub, table)));
    SwitchInfo info = must(client.run(client.smp.get<SwitchInfo>(hub)));
    must(client.run(client.smp.set(hub, info.set(SwitchInfo::linear_fdb_top, switch_lid))));
    for (const PortState state : {PortState::armed, PortState::active}) {
      set_port(hub, 0, switch_lid, state);
      for (unsigned lid = 1; lid <= host_count; ++lid) {
        set_port(hub, lid, switch_lid, state);
        set_port(lid == 1 ? SmpRoute() : hub.then(lid), 1, Lid{lid}, state);
      }
    }
  }

  static Topology make_star() {
    Topology star;
    star.nodes.resize(host_count + 1);
    Topology::Node& hub = star.nodes.back();
    hub = {.type = NodeType::switch_node, .id = "hub", .description = "hub", .guid = Guid{0x500}};
    hub.ports.resize(host_count + 1);
    hub.ports[0].guid = hub.guid;
    for (unsigned lid = 1; lid <= host_count; ++lid) {
      const std::string name = fmt::format("host{}", lid);
      Topology::Node& node = star.nodes[lid - 1];
      node = {.id = name, .description = name, .guid = Guid{lid << 8}};
      node.ports.resize(2);
      node.ports[1].peer = PortRef{host_count, lid};
      hub.ports[lid].peer = host(lid);
    }
    fill_in_ports(star);
    return star;
  }

  Fabric fabric;
};

}  // namespace madloom
