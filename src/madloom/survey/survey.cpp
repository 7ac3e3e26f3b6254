#include "madloom/survey/survey.hpp"

#include <algorithm>
#include <queue>

namespace madloom {
namespace {

/// The port out of each hop, as far as the known cables go.
std::vector<PortRef> exits_of(const Topology& topology, const SmpRoute& route) {
  std::vector<PortRef> exits;
  NodeIndex node = topology.origin->node;
  for (const unsigned number : route.ports()) {
    if (number > topology.nodes[node].port_count()) break;
    const auto peer = topology[exits.emplace_back(PortRef{node, number})].peer;
    if (!peer) break;
    node = peer->node;
  }
  return exits;
}

}  // namespace

std::vector<PortRef> Survey::connected_ports() const {
  std::vector<PortRef> ports;
  for (const Unreachable& entry : unreachable) {
    if (entry.behind && !topology[*entry.behind].peer) ports.push_back(*entry.behind);
  }
  for (NodeIndex node = 0; node < topology.nodes.size(); ++node) {
    for (PortRef port{node, 1}; port.number <= topology.nodes[node].port_count(); ++port.number) {
      if (topology[port].peer) ports.push_back(port);
    }
  }
  return in_order(std::move(ports));
}

Survey in_order(Survey found) {
  const auto& nodes = found.topology.nodes;
  std::vector<std::tuple<bool, Guid, NodeIndex>> order;
  order.reserve(nodes.size());
  for (const auto& node : nodes) order.emplace_back(!node.is_switch(), node.guid, order.size());
  std::ranges::sort(order);
  std::vector<NodeIndex> new_index(nodes.size());
  Survey survey{.unreachable = std::move(found.unreachable)};
  survey.topology.nodes.reserve(nodes.size());
  survey.routes.reserve(nodes.size());
  for (const auto& key : order) {
    const NodeIndex old = std::get<NodeIndex>(key);
    new_index[old] = static_cast<NodeIndex>(survey.routes.size());
    survey.topology.nodes.push_back(std::move(found.topology.nodes[old]));
    survey.details.push_back(std::move(found.details[old]));
    survey.routes.push_back(found.routes[old]);
  }
  const auto renumber = [&](std::optional<PortRef>& port) {
    if (port) port->node = new_index[port->node];
  };
  renumber(survey.topology.origin = found.topology.origin);
  for (auto& node : survey.topology.nodes) {
    for (auto& port : node.ports) renumber(port.peer);
  }
  for (Unreachable& entry : survey.unreachable) {
    renumber(entry.behind);
    renumber(entry.twin);
  }
  std::ranges::sort(survey.unreachable, {}, [](const Unreachable& entry) {
    const PortRef port = entry.behind.value_or(PortRef{});
    return std::tuple(port.node, port.number, std::string_view(entry.request));
  });
  return survey;
}

std::vector<PortRef> in_order(std::vector<PortRef> ports) {
  std::ranges::sort(ports, {}, [](PortRef port) { return std::pair(port.node, port.number); });
  ports.erase(std::unique(ports.begin(), ports.end()), ports.end());
  return ports;
}

SpeedBits Survey::vouched_for(PortRef port, SpeedBits speeds) const {
  const auto& speaker = (*this)[end_port_of(topology, port)].info;
  if (!speaker) return speeds;
  const std::uint32_t mask = (*speaker)[PortInfo::capability_mask];
  if ((mask & port_capability::extended_speeds) == 0) speeds.extended = 0;
  if ((mask & port_capability::capability_mask2) == 0 ||
      ((*speaker)[PortInfo::capability_mask2] & port_capability2::extended_speeds2) == 0) {
    speeds.extended2 = 0;
  }
  return speeds;
}

std::optional<LinkRate> Survey::active_rate(PortRef port) const {
  const PortDetail& detail = (*this)[port];
  if (!detail.info) return std::nullopt;
  SpeedBits speeds = vouched_for(port, active_speeds(*detail.info));
  speeds.fdr10 = detail.is_fdr10;
  const auto width = widest_of((*detail.info)[PortInfo::link_width_active]);
  const auto speed = fastest_of(speeds);
  return width && speed ? std::optional(LinkRate{*width, *speed}) : std::nullopt;
}

Way way_to(const Topology& topology, PortRef port) {
  const auto peer = topology[port].peer;
  if (topology.nodes[port.node].is_switch() || port == topology.origin || !peer) return {port.node};
  return {peer->node, peer->number};
}

std::optional<SmpRoute> find_route(const Topology& topology, NodeIndex to,
                                   const SmpRoute& avoided) {
  constexpr unsigned shared_cable_cost = 1000;
  struct Arrival {
    unsigned cost = UINT32_MAX;
    PortRef from;
  };
  const std::vector<PortRef> shunned = exits_of(topology, avoided);
  const PortRef origin = *topology.origin;
  std::vector<Arrival> best(topology.nodes.size());
  using Entry = std::pair<unsigned, NodeIndex>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  open.emplace(best[origin.node].cost = 0, origin.node);
  while (!open.empty() && open.top().second != to) {
    const auto [cost, node] = open.top();
    open.pop();
    if (cost != best[node].cost) continue;
    const bool is_switch = topology.nodes[node].is_switch();
    for (PortRef exit{node, 1}; exit.number <= topology.nodes[node].port_count(); ++exit.number) {
      const auto peer = topology[exit].peer;
      if (!peer || best[peer->node].cost <= cost + 1 || (!is_switch && exit != origin)) continue;
      const unsigned total = cost + (std::ranges::count(shunned, exit) ? shared_cable_cost : 1);
      if (total >= best[peer->node].cost || !topology.nodes[peer->node].is_switch()) continue;
      best[peer->node] = {total, exit};
      open.emplace(total, peer->node);
    }
  }
  if (open.empty()) return std::nullopt;
  std::vector<unsigned> backwards;
  for (NodeIndex node = to; node != origin.node; node = best[node].from.node) {
    backwards.push_back(best[node].from.number);
  }
  SmpRoute route;
  for (; !backwards.empty(); backwards.pop_back()) route = route.then(backwards.back());
  return route.is_valid() ? std::optional(route) : std::nullopt;
}

Unreachable unreachable_at(const Survey& survey, Way way, const Error& error) {
  const SmpRoute& route = survey.routes[way.node];
  Unreachable entry{.route = {route.ports().begin(), route.ports().end()}};
  if (way.exit != 0) {
    entry.behind = PortRef{way.node, way.exit};
    entry.route.push_back(static_cast<std::uint8_t>(way.exit));
  } else if (const auto exits = exits_of(survey.topology, route); !exits.empty()) {
    entry.behind = exits.back();
  }
  // An error reads "Get(PortInfo, 3) via 0,1,7: no reply after 3 tries".
  const std::size_t colon = error.message.find(": ");
  if (colon != std::string::npos) {
    entry.request = error.message.substr(0, std::min(colon, error.message.find(" via ")));
  }
  entry.reason = error.message.substr(colon == std::string::npos ? 0 : colon + 2);
  return entry;
}

}  // namespace madloom
