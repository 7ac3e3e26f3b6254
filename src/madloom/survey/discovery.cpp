#include "madloom/survey/discovery.hpp"

#include <deque>
#include <map>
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
  if (info[NodeInfo::node_guid] == Guid{}) {
    return fail(std::errc::bad_message, "Get(NodeInfo): the node's GUID is zero");
  }
  if (type >= NodeType::adapter && type <= NodeType::router && count >= 1 &&
      count <= max_port_number && entry >= lowest && entry <= count) {
    return {};
  }
  return fail(std::errc::bad_message,
              "Get(NodeInfo): the reply makes no sense: node type {}, port {} of {}", raw(type),
              entry, count);
}

/// Whether a reply agrees with a known node in all that is the same on each of its ports.
bool describes(const NodeInfo& info, const Topology::Node& node) {
  return node.type == info[NodeInfo::node_type] && node.port_count() == info[NodeInfo::num_ports] &&
         node.system_image_guid == info[NodeInfo::system_image_guid] &&
         node.vendor_id == info[NodeInfo::vendor_id] && node.device_id == info[NodeInfo::device_id];
}

/// Every cable between switches is walked from both ends, except the one by which a switch was
/// found. Only that shows whether two nodes share a GUID.
class Discovery {
 public:
  Discovery(Surveyor& surveyor, DiscoveryGuide guide)
      : surveyor_(surveyor), guide_(std::move(guide)), tasks_(surveyor.requester()) {}

  Task<Result<Survey>> run() {
    if (const auto started = co_await start(); !started) co_return fail(started.error());
    co_await finish_probes();
    if (const auto rated = check_local_cable(); !rated) co_return fail(rated.error());
    read_doubtful_cables_again();
    co_await finish_probes();
    if (guide_) {
      Task<> guided = guide_(survey_, std::bind_front(&Discovery::explore_cable, this));
      co_await guided;
    }
    part_twin_adapters();
    settle_cables();
    fill_in_ports(topology());
    co_return in_order(std::move(survey_));
  }

 private:
  struct FailedProbe {
    PortRef exit;
    Error error;
  };

  /// A port of an adapter that was first found by another.
  struct FurtherPort {
    PortRef port;
    std::string description;
  };

  Topology& topology() { return survey_.topology; }

  bool said_down(PortRef port) const { return survey_[port].info && !is_up(*survey_[port].info); }

  Task<> finish_probes() {
    do {
      co_await tasks_.join();
    } while (resume_far_probes());
  }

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
    take_port_guid(origin, *info);
    co_await explore_adapter(origin, true);
    if (said_down(origin)) {
      co_return fail(std::errc::network_down, "{} is down: check its cable", name);
    }
    tasks_.spawn(probe(origin));
    co_return Result<void>();
  }

  /// It is the only cable that is followed without a PortInfo, and its rate needs one of the two.
  Result<void> check_local_cable() {
    const PortRef origin = *topology().origin;
    const auto peer = topology()[origin].peer;
    if (!peer || survey_[origin].info || survey_[*peer].info) return {};
    return fail(std::errc::timed_out, "Get(PortInfo) fails at both ends of the local cable");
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
    if (node.is_switch()) take_port_guid({index, 0}, info);
    survey_.details.emplace_back(node.ports.size());
    survey_.routes.push_back(route);
    lanes_.emplace_back();
    by_guid_.emplace(node.guid, index);
    return index;
  }

  void take_port_guid(PortRef port, const NodeInfo& info) {
    const Guid guid = topology()[port].guid = info[NodeInfo::port_guid];
    if (guid != Guid{}) by_port_guid_.emplace(guid, port);
  }

  Task<> explore_adapter(PortRef port, bool is_new) {
    const auto description = co_await get<NodeDescription>(port);
    if (is_new || !description) {
      take_description(port, description);
    } else {
      further_ports_.push_back({port, std::string((*description)[NodeDescription::text])});
    }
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
    const std::size_t known_nodes = topology().nodes.size();
    const bool is_new = !topology()[exit].peer;
    if (!survey_[exit].info) co_await explore_port(exit, is_new);
    co_await tasks_.join();
    const auto entry = topology()[exit].peer;
    if (!entry || survey_[*entry].info) co_return;
    // A new cable to a known switch may as well lead to its twin, so the switch must confirm it.
    co_await explore_port(*entry, is_new && entry->node < known_nodes);
    co_await tasks_.join();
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
    const Topology::Node& own = topology().nodes[exit.node];
    if (own.is_switch() && own.guid == (*info)[NodeInfo::node_guid]) {
      const auto is_loop = co_await leads_to_own_switch(exit);
      if (!is_loop) co_return failed_probes_.push_back({exit, is_loop.error()});
      if (!*is_loop) {
        disown_claimant(exit);
        co_return note_twin(exit, {exit.node, 0});
      }
    }
    arrive(exit, *info);
  }

  /// Twins that are cabled crosswise look like one switch with a loopback cable, from both ends.
  Task<Result<bool>> leads_to_own_switch(PortRef exit) {
    const Way way{exit.node, exit.number};
    const auto lane = fixed(lanes_[exit.node]);
    const auto description = co_await surveyor_.get<NodeDescription>(survey_, lane, way);
    if (!description) co_return fail(description.error());
    const auto port0 = co_await surveyor_.get<PortInfo>(survey_, lane, way);
    if (!port0) co_return fail(port0.error());
    const Topology::Node& own = topology().nodes[exit.node];
    co_return own.description == (*description)[NodeDescription::text] &&
        own.ports[0].lid == (*port0)[PortInfo::lid];
  }

  /// The port that a reply claims to come from, if a node with its GUID is known.
  std::optional<PortRef> claimed_port(const NodeInfo& info) const {
    const auto known = by_guid_.find(info[NodeInfo::node_guid]);
    if (known == by_guid_.end()) return std::nullopt;
    return PortRef{known->second, info[NodeInfo::local_port_num]};
  }

  void arrive(PortRef exit, const NodeInfo& info) {
    const auto claimed = claimed_port(info);
    if (claimed && topology()[exit].peer == claimed) return;
    disown_claimant(exit);
    if (const auto twin = find_twin(exit, claimed, info)) return note_twin(exit, *twin);
    const PortRef entry{
        claimed ? claimed->node : add_node(info, survey_.routes[exit.node].then(exit.number)),
        info[NodeInfo::local_port_num]};
    topology()[exit].peer = entry;
    topology()[entry].peer = exit;
    if (!topology().nodes[entry.node].is_switch()) {
      take_port_guid(entry, info);
      tasks_.spawn(explore_adapter(entry, !claimed));
    } else if (!claimed) {
      unexplored_.push_back(entry);
      if (unexplored_.size() == 1) tasks_.spawn(start_switches());
    }
  }

  /// The known port that has a GUID of this reply, and cannot be the one behind `exit`.
  std::optional<PortRef> find_twin(PortRef exit, std::optional<PortRef> claimed,
                                   const NodeInfo& info) {
    if (claimed) {
      const Topology::Node& node = topology().nodes[claimed->node];
      if (!describes(info, node)) return PortRef{claimed->node, 0};
      if (claimed == exit || leads_elsewhere(*claimed, exit)) return claimed;
      if (node.is_switch()) return std::nullopt;
    }
    const auto holder = by_port_guid_.find(info[NodeInfo::port_guid]);
    if (holder == by_port_guid_.end() || holder->second == claimed) return std::nullopt;
    return holder->second;
  }

  bool leads_elsewhere(PortRef port, PortRef than) {
    const auto twin = twins_behind_.find({port.node, port.number});
    return topology()[port].peer || (twin != twins_behind_.end() && twin->second != than);
  }

  /// The node behind `exit` has the GUID of the node of `twin`, and cannot be that node.
  void note_twin(PortRef exit, PortRef twin) {
    const Error error{{},
                      fmt::format("Get(NodeInfo): duplicate GUID {}, unless a cable was moved "
                                  "during the sweep",
                                  to_string(topology().nodes[twin.node].guid))};
    survey_.unreachable.push_back(unreachable_at(survey_, {exit.node, exit.number}, error));
    survey_.unreachable.back().twin = twins_behind_[{exit.node, exit.number}] = twin;
  }

  /// A probe may have seemed to arrive at `port`, whose own node says otherwise.
  void disown_claimant(PortRef port) {
    const auto claimant = topology()[port].peer;
    if (!claimant) return;
    topology()[*claimant].peer = topology()[port].peer = std::nullopt;
    note_twin(*claimant, port);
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

  /// A probe seemed to arrive at a port that is down: at a twin, or while the link was changing.
  void read_doubtful_cables_again() {
    for (const auto& [near, far] : cables_of(topology())) {
      if (!said_down(near) && !said_down(far)) continue;
      for (const PortRef end : {near, far}) {
        tasks_.spawn(explore_port(end, said_down(end) && topology().nodes[end.node].is_switch()));
      }
    }
  }

  /// Two of one model that share a GUID, and use different ports, differ only in their
  /// descriptions.
  void part_twin_adapters() {
    for (const auto& [port, description] : further_ports_) {
      const auto exit = topology()[port].peer;
      const bool is_same = description == topology().nodes[port.node].description;
      if (!exit || is_same || failed_nodes_.contains(port.node)) continue;
      topology()[*exit].peer = std::nullopt;
      topology()[port] = {};
      survey_[port] = {};
      note_twin(*exit, {port.node, 0});
    }
  }

  void settle_cables() {
    for (const PortRef exit : too_far_) {
      failed_probes_.push_back({exit, {{}, "Get(NodeInfo): it is more than 63 hops away"}});
    }
    for (const auto& [exit, error] : failed_probes_) {
      // The cable may have been found from its other end. A guide's probe was to confirm that.
      if (topology()[exit].peer && !guide_) continue;
      survey_.unreachable.push_back(unreachable_at(survey_, {exit.node, exit.number}, error));
    }
    for (NodeIndex node = 0; node < topology().nodes.size(); ++node) {
      for (PortRef port{node, 1}; port.number < survey_.details[node].size(); ++port.number) {
        if (const auto peer = topology()[port].peer) settle_cable(port, *peer);
      }
    }
  }

  void settle_cable(PortRef near, PortRef far) {
    if (said_down(near) && said_down(far)) return note_lost_link(near, far);
    if (said_down(near)) return disown_claimant(near);
    if (said_down(far)) return disown_claimant(far);
    if (std::pair(far.node, far.number) < std::pair(near.node, near.number)) return;
    auto rate = survey_.active_rate(near);
    if (!rate || survey_[far].is_fdr10) rate = survey_.active_rate(far);
    if (!rate) note(near, {{}, fmt::format("Get(PortInfo, {}): unknown link rate", near.number)});
    topology()[near].rate = topology()[far].rate = rate.value_or(LinkRate{});
  }

  void note_lost_link(PortRef near, PortRef far) {
    topology()[near].peer = topology()[far].peer = std::nullopt;
    const Error error{{}, "Get(PortInfo): the link went down during the sweep"};
    survey_.unreachable.push_back(unreachable_at(survey_, {near.node, near.number}, error));
  }

  Surveyor& surveyor_;
  DiscoveryGuide guide_;  // Without one, every port is explored.
  Survey survey_;
  tsl::robin_map<Guid, NodeIndex, MixingHash> by_guid_;
  tsl::robin_map<Guid, PortRef, MixingHash> by_port_guid_;
  std::map<std::pair<NodeIndex, unsigned>, PortRef> twins_behind_;  // By the port of the probe.
  tsl::robin_set<NodeIndex> failed_nodes_;
  std::vector<FailedProbe> failed_probes_;
  std::vector<FurtherPort> further_ports_;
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
