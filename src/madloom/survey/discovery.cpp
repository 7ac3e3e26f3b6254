#include "madloom/survey/discovery.hpp"

#include <deque>
#include <numeric>

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include "madloom/base/hash.hpp"

namespace madloom {
namespace {

using Lane = Surveyor::Lane;

/// All that go out of unexplored ports may meet at one node. With that node's own lane, they must
/// still fit the eight places of a common SMA's queue.
constexpr unsigned blind_probes = 6;

/// Await it to let the tasks that are ready run first.
struct Yield : Suspension {
  explicit Yield(Scheduler& owner) : scheduler(owner) {}
  void await_suspend(std::coroutine_handle<> awaiter) {
    coroutine = awaiter;
    scheduler.post(*this);
  }
  Scheduler& scheduler;
};

bool is_up(const PortInfo& info) { return info[PortInfo::port_state] > PortState::down; }

/// FDR10 shows as QDR, and only Mellanox's chips, under any brand, have the attribute that tells.
bool may_know_fdr10(const Topology::Node& node) {
  constexpr std::uint32_t bull_vendor_id = 0x119F;
  const bool is_connectx = node.device_id >= 0x1003 && node.device_id <= 0x101B;
  const bool is_switchx = node.device_id >= 0xC738 && node.device_id <= 0xC73B;
  return node.vendor_id == mellanox_vendor_id || node.vendor_id == bull_vendor_id || is_connectx ||
         is_switchx;
}

Result<void> check_sense(const NodeInfo& info, bool is_local) {
  const NodeType type = info[NodeInfo::node_type];
  const unsigned count = info[NodeInfo::num_ports];
  const unsigned entry = info[NodeInfo::local_port_num];
  const unsigned lowest = is_local && type == NodeType::switch_node ? 0 : 1;
  if (type >= NodeType::adapter && type <= NodeType::router && count >= 1 &&
      count <= max_port_number && entry >= lowest && entry <= count) {
    return {};
  }
  return fail(std::errc::bad_message,
              "Get(NodeInfo): the reply makes no sense: node type {}, port {} of {}", raw(type),
              entry, count);
}

/// Puts the nodes in an order that does not depend on which reply came first.
Survey sorted(Survey found) {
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

/// Every cable between switches is walked from both ends, except the one by which a switch was
/// found. Only that shows whether two nodes share a GUID.
class Discovery {
 public:
  Discovery(Surveyor& surveyor, DiscoveryGuide guide)
      : surveyor_(surveyor), guide_(std::move(guide)), tasks_(surveyor.requester()) {}

  Task<Result<Survey>> run() {
    if (const auto started = co_await start(); !started) co_return fail(started.error());
    do {
      co_await tasks_.join();
    } while (resume_far_probes());
    if (guide_) {
      Task<> guided = guide_(survey_, std::bind_front(&Discovery::explore_cable, this));
      co_await guided;
    }
    settle_cables();
    fill_in_ports(topology());
    co_return sorted(std::move(survey_));
  }

 private:
  struct FailedProbe {
    PortRef exit;
    Error error;
  };

  Topology& topology() { return survey_.topology; }

  template <class Attribute>
  Task<Result<Attribute>> get(PortRef port, std::uint32_t modifier = 0) {
    return surveyor_.get<Attribute>(survey_, fixed(lanes_[port.node]), way_to(topology(), port),
                                    modifier);
  }

  void note(PortRef port, const Error& error) {
    // Of the requests that were not sent to a dead node, one stands for all.
    const bool is_first = failed_nodes_.insert(port.node).second;
    if (!is_first && error.code == std::errc::host_unreachable) return;
    survey_.unreachable.push_back(unreachable_at(survey_, way_to(topology(), port), error));
  }

  Task<Result<void>> start() {
    const auto status = surveyor_.requester().port_status(Duration::zero());
    if (!status) co_return fail(status.error());
    const std::string name = fmt::format("{} port {}", (*status)->adapter_name, (*status)->number);
    if ((*status)->link_layer != LinkLayer::infiniband) {
      co_return fail(std::errc::not_supported, "{} is an {} port; a sweep needs InfiniBand", name,
                     (*status)->link_layer == LinkLayer::ethernet ? "Ethernet" : "Omni-Path");
    }
    Survey here{.topology = {.nodes = {{}}, .origin = PortRef{}}, .routes = {{}}};
    const auto info = co_await surveyor_.get<NodeInfo>(here, fixed(blind_), {});
    if (!info) co_return fail(info.error());
    if (auto sense = check_sense(*info, true); !sense) co_return sense;
    const PortRef origin{add_node(*info, {}), (*info)[NodeInfo::local_port_num]};
    topology().origin = end_port_of(topology(), origin);
    if (topology().nodes[0].is_switch()) {
      tasks_.spawn(explore_switch({0, 0}));
      co_return Result<void>();
    }
    topology()[origin].guid = (*info)[NodeInfo::port_guid];
    co_await explore_adapter(origin, true);
    if (const auto& own = survey_[origin].info; own && !is_up(*own)) {
      co_return fail(std::errc::network_down, "{} is down: check its cable", name);
    }
    tasks_.spawn(probe(origin));
    co_return Result<void>();
  }

  NodeIndex add_node(const NodeInfo& info, const SmpRoute& route) {
    const auto index = static_cast<NodeIndex>(topology().nodes.size());
    Topology::Node& node = topology().nodes.emplace_back();
    node.type = info[NodeInfo::node_type];
    node.guid = info[NodeInfo::node_guid];
    node.id = standard_id(node.type, node.guid);
    node.system_image_guid = info[NodeInfo::system_image_guid];
    node.vendor_id = info[NodeInfo::vendor_id];
    node.device_id = static_cast<std::uint16_t>(info[NodeInfo::device_id]);
    node.ports.resize(info[NodeInfo::num_ports] + 1);
    if (node.is_switch()) node.ports[0].guid = info[NodeInfo::port_guid];
    survey_.details.emplace_back(node.ports.size());
    survey_.routes.push_back(route);
    lanes_.emplace_back();
    by_guid_.emplace(node.guid, index);
    return index;
  }

  Task<> explore_adapter(PortRef port, bool is_new) {
    if (is_new) take_description(port, co_await get<NodeDescription>(port));
    co_await read_port(port);
  }

  /// Starts a switch only when the requests so far have left. That keeps the windows full with few
  /// switches in hand, so the work stays in the cache however large the fabric is.
  Task<> start_switches() {
    Lane ordinary;
    const std::array lanes{&blind_, &ordinary};
    for (; !unexplored_.empty(); unexplored_.pop_front()) {
      for (Lane* lane : lanes) {
        Pacer::Turn turn(surveyor_.smp_pacer(), *lane);
        co_await turn;
      }
      tasks_.spawn(explore_switch(unexplored_.front()));
      Yield first_request(surveyor_.requester());
      co_await first_request;
    }
  }

  Task<> explore_switch(PortRef entry) {
    const PortRef self{entry.node, 0};
    take_description(self, co_await get<NodeDescription>(self));
    // Port 0 says which speed fields of the other ports count.
    co_await read_port(self);
    if (guide_) co_return;
    // Switches that are wired alike start at different ports, so their probes do not converge.
    std::vector<unsigned> numbers(topology().nodes[entry.node].port_count());
    std::iota(numbers.begin(), numbers.end(), 1);
    std::rotate(numbers.begin(), numbers.begin() + entry.node % numbers.size(), numbers.end());
    auto ports = for_each(surveyor_.requester(), numbers, lanes_[entry.node].width,
                          [this, entry](unsigned number) {
                            return explore_port({entry.node, number}, number != entry.number);
                          });
    co_await ports;
    if (const auto info = co_await get<SwitchInfo>(self)) {
      topology().nodes[entry.node].enhanced_port0 = (*info)[SwitchInfo::enhanced_port0];
    } else {
      note(self, info.error());
    }
  }

  Task<> explore_port(PortRef port, bool leads_on) {
    co_await read_port(port);
    const auto& info = survey_[port].info;
    if (leads_on && info && is_up(*info)) tasks_.spawn(probe(port));
  }

  Task<> explore_cable(PortRef exit) {
    if (!survey_[exit].info) co_await explore_port(exit, !topology()[exit].peer);
    co_await tasks_.join();
    if (const auto entry = topology()[exit].peer; entry && !survey_[*entry].info) {
      co_await read_port(*entry);
    }
  }

  void take_description(PortRef port, const Result<NodeDescription>& description) {
    if (!description) return note(port, description.error());
    topology().nodes[port.node].description = (*description)[NodeDescription::text];
  }

  Task<> read_port(PortRef port) {
    const auto info = co_await get<PortInfo>(port, port.number);
    if (!info) co_return note(port, info.error());
    survey_[port].info = *info;
    if (end_port_of(topology(), port) == port) {
      topology()[port].lid = (*info)[PortInfo::lid];
      topology()[port].lmc = static_cast<std::uint8_t>((*info)[PortInfo::lmc]);
    }
    if (port.number == 0 || !is_up(*info) || !may_know_fdr10(topology().nodes[port.node]) ||
        fastest_of(survey_.vouched_for(port, active_speeds(*info))) != LinkSpeed::qdr) {
      co_return;
    }
    if (const auto more = co_await get<MlnxExtPortInfo>(port, port.number)) {
      const unsigned fdr10 = active_bits(LinkSpeed::fdr10).fdr10;
      survey_[port].is_fdr10 = ((*more)[MlnxExtPortInfo::link_speed_active] & fdr10) != 0;
      survey_[port].supports_fdr10 = ((*more)[MlnxExtPortInfo::link_speed_supported] & fdr10) != 0;
    } else if (more.error().mad_status == 0) {
      note(port, more.error());
    }
  }

  /// Asks who is at the far end of a port that is up.
  Task<> probe(PortRef exit) {
    const Way way{exit.node, exit.number};
    if (!way.along(survey_.routes[exit.node]).is_valid()) co_return too_far_.push_back(exit);
    const auto lane_of = [this, exit]() -> Lane& {
      const auto peer = topology()[exit].peer;
      return peer ? lanes_[peer->node] : blind_;
    };
    auto asking = surveyor_.get<NodeInfo>(survey_, lane_of, way);
    const auto info = co_await asking;
    const auto usable = info ? check_sense(*info, false) : fail(info.error());
    if (!usable) co_return failed_probes_.push_back({exit, usable.error()});
    arrive(exit, *info);
  }

  void arrive(PortRef exit, const NodeInfo& info) {
    const auto known = by_guid_.find(info[NodeInfo::node_guid]);
    const bool is_new = known == by_guid_.end();
    const PortRef entry{
        is_new ? add_node(info, survey_.routes[exit.node].then(exit.number)) : known->second,
        info[NodeInfo::local_port_num]};
    const Topology::Node& node = topology().nodes[entry.node];
    if (topology()[exit].peer == entry) return;
    if (const auto claimant = topology()[exit].peer) disown(*claimant, exit);
    if (node.type != info[NodeInfo::node_type] || node.port_count() != info[NodeInfo::num_ports]) {
      return note_twin(exit, {entry.node, 0});
    }
    if (topology()[entry].peer) return note_twin(exit, entry);
    topology()[exit].peer = entry;
    topology()[entry].peer = exit;
    if (!node.is_switch()) {
      topology()[entry].guid = info[NodeInfo::port_guid];
      tasks_.spawn(explore_adapter(entry, is_new));
    } else if (is_new) {
      unexplored_.push_back(entry);
      if (unexplored_.size() == 1) tasks_.spawn(start_switches());
    }
  }

  /// The node behind `exit` has the GUID of the node of `twin`, and cannot be that node.
  void note_twin(PortRef exit, PortRef twin) {
    const Error error{{},
                      fmt::format("Get(NodeInfo): duplicate GUID {}, unless a cable was moved "
                                  "during the sweep",
                                  to_string(topology().nodes[twin.node].guid))};
    survey_.unreachable.push_back(unreachable_at(survey_, {exit.node, exit.number}, error));
    survey_.unreachable.back().twin = twin;
  }

  /// A probe out of `claimant` seemed to arrive at `port`, whose own node says otherwise.
  void disown(PortRef claimant, PortRef port) {
    topology()[claimant].peer = topology()[port].peer = std::nullopt;
    note_twin(claimant, port);
  }

  /// The first route to a switch need not be the shortest, and the hops of a route are limited.
  bool resume_far_probes() {
    for (const PortRef exit : std::exchange(too_far_, {})) {
      const auto route = find_route(topology(), exit.node);
      if (route && route->then(exit.number).is_valid()) {
        survey_.routes[exit.node] = *route;
        tasks_.spawn(probe(exit));
      } else {
        too_far_.push_back(exit);
      }
    }
    return tasks_.size() > 0;
  }

  void settle_cables() {
    for (const PortRef exit : too_far_) {
      failed_probes_.push_back({exit, {{}, "Get(NodeInfo): it is more than 63 hops away"}});
    }
    for (const auto& [exit, error] : failed_probes_) {
      // The cable may have been found from its other end.
      if (topology()[exit].peer) continue;
      survey_.unreachable.push_back(unreachable_at(survey_, {exit.node, exit.number}, error));
    }
    for (NodeIndex node = 0; node < topology().nodes.size(); ++node) {
      for (PortRef port{node, 1}; port.number < survey_.details[node].size(); ++port.number) {
        if (const auto peer = topology()[port].peer) settle_cable(port, *peer);
      }
    }
  }

  void settle_cable(PortRef near, PortRef far) {
    for (const auto& [port, other] : {std::pair(near, far), std::pair(far, near)}) {
      if (const auto& info = survey_[port].info; info && !is_up(*info)) return disown(other, port);
    }
    if (std::pair(far.node, far.number) < std::pair(near.node, near.number)) return;
    auto rate = survey_.active_rate(near);
    if (!rate || survey_[far].is_fdr10) rate = survey_.active_rate(far);
    if (!rate) note(near, {{}, fmt::format("Get(PortInfo, {}): unknown link rate", near.number)});
    topology()[near].rate = topology()[far].rate = rate.value_or(LinkRate{});
  }

  Surveyor& surveyor_;
  DiscoveryGuide guide_;  // Without one, every port is explored.
  Survey survey_;
  tsl::robin_map<Guid, NodeIndex, MixingHash> by_guid_;
  tsl::robin_set<NodeIndex> failed_nodes_;
  std::vector<FailedProbe> failed_probes_;
  std::vector<PortRef> too_far_;
  std::deque<PortRef> unexplored_;  // The port by which each of these switches was found.
  std::deque<Lane> lanes_;          // By node.
  Lane blind_{.width = blind_probes, .is_shared = true};
  TaskGroup tasks_;
};

}  // namespace

Task<Result<Survey>> discover(Surveyor& surveyor) { return discover_part(surveyor, nullptr); }

Task<Result<Survey>> discover_part(Surveyor& surveyor, DiscoveryGuide guide) {
  Discovery discovery(surveyor, std::move(guide));
  co_return co_await discovery.run();
}

}  // namespace madloom
