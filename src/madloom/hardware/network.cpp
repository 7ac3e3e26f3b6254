#include "madloom/hardware/network.hpp"

#include <algorithm>

#include "madloom/base/large_buffer.hpp"
#include "madloom/base/text.hpp"
#include "madloom/hardware/link_training.hpp"
#include "madloom/hardware/power_on.hpp"

namespace madloom::hardware {
namespace {

bool is_up(const Port& port) { return port.state() != PortState::down; }

bool is_disabled(const Port& port) {
  return port.info[PortInfo::physical_state] == PhysicalState::disabled;
}

// True if the link came up.
bool train(Port& port) {
  if (port.peer == nullptr || is_disabled(port) || is_disabled(*port.peer)) return false;
  const auto rate = negotiate(port, *port.peer);
  if (!rate) return false;
  for (Port* end : {&port, port.peer}) {
    show_rate(*end, *rate);
    end->info.set(PortInfo::physical_state, PhysicalState::link_up)
        .set(PortInfo::port_state, PortState::init);
  }
  return true;
}

}  // namespace

Network::Network(Topology topology)
    : topology_(std::move(topology)), nodes_(topology_.nodes.size()) {
  std::size_t port_count = 0;
  for (const auto& node : topology_.nodes) port_count += node.port_count() + node.is_switch();
  reserve_large(ports_, port_count);

  for (NodeIndex index = 0; index < nodes_.size(); ++index) {
    const Topology::Node& identity = topology_.nodes[index];
    Node& node = nodes_[index];
    node.index = index;
    node.identity = &identity;
    node.port_count = identity.port_count();
    node.first_port = ports_.data() + ports_.size();
    if (identity.is_switch()) {
      node.switching = std::make_unique<SwitchState>(SwitchState{initial_switch_info(identity)});
    }
    for (unsigned number = identity.is_switch() ? 0 : 1; number <= node.port_count; ++number) {
      Port& port = ports_.emplace_back();
      port.node = &node;
      port.number = static_cast<std::uint8_t>(number);
      power_on(port);
    }
  }
  for (Port& port : ports_) {
    const auto& peer = topology_[port.ref()].peer;
    if (!peer) continue;
    port.peer = &(*this)[*peer];
    if (!is_up(port)) train(port);
  }
}

Result<NodeName> Network::find(std::string_view name) const {
  if (!directory_) directory_.emplace(topology_);
  return directory_->find(name);
}

Result<PortRef> Network::find_end_port(std::string_view name) {
  const auto& origin = topology_.origin;
  Result<NodeName> found = origin ? NodeName{origin->node, origin->number} : NodeName{0};
  if (!name.empty()) found = find(name);
  if (!found) return fail(found.error());

  const Node& node = nodes_[found->node];
  if (!found->port || !node.has_port(*found->port)) return default_end_port(node);
  return node.port(*found->port).end_port().ref();
}

PortRef Network::default_end_port(const Node& node) {
  if (node.is_switch()) return {node.index, 0};
  const auto cabled = std::ranges::find_if(node.ports(), &Port::peer);
  return cabled == node.ports().end() ? node.first_port->ref() : cabled->ref();
}

void Network::connect(Port& one, Port& other) {
  one.peer = &other;
  other.peer = &one;
  bring_up(one);
}

void Network::disconnect(Port& port) {
  if (port.peer == nullptr) return;
  take_down(port);
  for (Port* end : {port.peer, &port}) {
    end->own_extras().last_peer = std::exchange(end->peer, nullptr);
    end->extras->cable_limit.reset();
  }
}

void Network::retrain(Port& port) {
  take_down(port);
  bring_up(port);
}

void Network::set_physical_state(Port& port, PhysicalState state) {
  take_down(port);
  port.info.set(PortInfo::physical_state, state);
  bring_up(port);
}

void Network::limit_cable(Port& port, LinkRate limit) {
  port.own_extras().cable_limit = port.peer->own_extras().cable_limit = limit;
  const auto rate = negotiate(port, *port.peer);
  if (!is_up(port) || !rate) return;
  for (Port* end : {&port, port.peer}) {
    show_rate(*end, *rate);
    report_change(*end);
  }
}

void Network::reset(Port& port) {
  disconnect(port);
  const std::uint32_t capabilities = port.info[PortInfo::capability_mask];
  power_on(port);
  port.info.set(PortInfo::capability_mask, capabilities)
      .set(PortInfo::lid, {})
      .set(PortInfo::lmc, 0);
  port.counters = {};
  if (port.extras) *port.extras = {.last_peer = port.extras->last_peer};
  ++change_count_;
}

void Network::set_node_guid(Node& node, Guid guid) {
  Topology::Node& identity = topology_.nodes[node.index];
  if (identity.system_image_guid == identity.guid) identity.system_image_guid = guid;
  if (node.is_switch() && identity.ports[0].guid == identity.guid) identity.ports[0].guid = guid;
  identity.guid = guid;
  directory_.reset();
  ++change_count_;
}

void Network::set_port_guid(Port& port, Guid guid) {
  topology_[port.end_port().ref()].guid = guid;
  directory_.reset();
  ++change_count_;
}

void Network::set_lid(Port& port, Lid lid, unsigned lmc) {
  port.info.set(PortInfo::lid, lid).set(PortInfo::lmc, lmc);
  report_change(port.node->is_switch() || port.peer == nullptr ? port : *port.peer);
}

void Network::set_is_sm(Port& port, bool is_sm) {
  const std::uint32_t before = port.info[PortInfo::capability_mask];
  const std::uint32_t mask =
      is_sm ? before | port_capability::is_sm : before & ~port_capability::is_sm;
  if (mask == before) return;
  port.info.set(PortInfo::capability_mask, mask);
  ++change_count_;

  LocalChangeDetails details;
  details.set(LocalChangeDetails::lid, port.lid())
      .set(LocalChangeDetails::capability_mask, mask)
      .set(LocalChangeDetails::capability_mask2, port.info[PortInfo::capability_mask2]);
  raise_trap(port, NoticeType::info, TrapNumber::local_change, details.bytes);
}

void Network::raise_trap(Port& issuer, NoticeType type, TrapNumber number, Bytes details) {
  if (issuer.info[PortInfo::master_sm_lid] == Lid{}) return;
  Notice notice;
  notice.set(Notice::is_generic, true)
      .set(Notice::type, type)
      .set(Notice::producer_type, raw(issuer.node->identity->type))
      .set(Notice::trap_number, number)
      .set(Notice::issuer_lid, issuer.lid())
      .set(Notice::data_details, details);
  raised_traps_.push_back({&issuer, notice});
}

void Network::take_down(Port& port) {
  if (port.peer == nullptr || !is_up(port)) return;
  for (Port* end : {&port, port.peer}) {
    end->info.set(PortInfo::port_state, PortState::down)
        .set(PortInfo::physical_state, end->info[PortInfo::link_down_default_state]);
    show_rate(*end, {end->active_rate().width, LinkSpeed::sdr});
    end->counters.add(Counter::link_downed);
    report_change(*end);
  }
}

void Network::bring_up(Port& port) {
  if (!train(port)) return;
  report_change(port);
  report_change(*port.peer);
}

void Network::report_change(Port& port) {
  ++change_count_;
  if (!port.node->is_switch()) return;
  port.node->switching->info.set(SwitchInfo::port_state_change, true);
  LinkTrapDetails details;
  details.set(LinkTrapDetails::lid, port.end_port().lid());
  raise_trap(port.end_port(), NoticeType::urgent, TrapNumber::link_state_changed, details.bytes);
}

std::string name_of(const Port& port) {
  return fmt::format("\"{}\"[{}]", printable(port.node->identity->id), port.number);
}

}  // namespace madloom::hardware
