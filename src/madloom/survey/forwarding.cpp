#include "madloom/survey/forwarding.hpp"

#include <map>

#include <fmt/format.h>

#include "madloom/base/large_buffer.hpp"
#include "madloom/survey/discovery.hpp"

namespace madloom {
namespace {

constexpr unsigned lids_per_block = LinearForwardingTable::ports.count;
constexpr unsigned no_route = LinearForwardingTable::no_route;

/// What becomes of a packet that a node sends out of a port.
enum class Fate : std::uint8_t {
  arrives,
  goes_on,
  unknown,
  no_entry,
  kept,
  no_link,
  not_active,
  misdelivered,
  loops
};

Fate fate_of(const Survey& survey, PortRef exit, PortRef destination) {
  const Topology& topology = survey.topology;
  if (exit.number == 0) return exit == destination ? Fate::arrives : Fate::kept;
  if (exit.number > topology.nodes[exit.node].port_count()) return Fate::no_entry;
  const auto& info = survey[exit].info;
  const auto peer = topology[exit].peer;
  const PortState state = info ? (*info)[PortInfo::port_state] : PortState::active;
  if (state == PortState::down) return Fate::no_link;
  if (state != PortState::active) return Fate::not_active;
  if (!peer) return Fate::unknown;
  if (topology.nodes[peer->node].is_switch()) return Fate::goes_on;
  return *peer == destination ? Fate::arrives : Fate::misdelivered;
}

/// `what` names the LIDs.
Finding finding_for(const Topology& topology, Fate fate, PortRef exit, std::string_view what) {
  const auto at = [&](std::string_view kind, unsigned port, std::string_view problem) {
    return finding_at(kind, topology, {exit.node, port}, fmt::format("{} {}", problem, what));
  };
  switch (fate) {
    case Fate::loops:
      return at("route-loop", exit.number, "is part of a forwarding loop for");
    case Fate::no_entry:
      return at("dead-end", 0, "has no route to");
    case Fate::kept:
      return at("dead-end", 0, "keeps for itself the packets for");
    case Fate::no_link:
      return at("dead-end", exit.number, "has no link, and is the route to");
    case Fate::not_active:
      return at("dead-end", exit.number, "is not Active, and is the route to");
    case Fate::misdelivered:
      return at("dead-end", exit.number, "leads to the wrong node for");
    default:
      return at("unreachable", exit.number,
                "leads where the sweep could not follow, on the route to");
  }
}

std::string describe_lid(const Topology& topology, std::uint32_t lid, PortRef holder) {
  return fmt::format("LID {} of {}", lid, to_string(site_of(topology, holder)));
}

class RouteCheck {
 public:
  RouteCheck(Surveyor& surveyor, Survey& survey) : surveyor_(surveyor), survey_(survey) {
    for (NodeIndex index = 0; index < topology().nodes.size(); ++index) {
      const Topology::Node& node = topology().nodes[index];
      slots_.push_back(static_cast<unsigned>(switches_.size()));
      if (node.is_switch()) switches_.push_back({index});
      for (PortRef port{index, 0}; port.number <= node.port_count(); ++port.number) add_lids(port);
    }
    for (Switch& each : switches_) add_ports(each);
    const std::size_t blocks = (holders_.size() + lids_per_block - 1) / lids_per_block;
    const std::size_t entries = blocks * switches_.size() * lids_per_block;
    reserve_large(tables_, entries);
    tables_.assign(entries, no_route);
    is_block_used_.resize(blocks);
    for (std::size_t lid = 0; lid < holders_.size(); ++lid) {
      if (holders_[lid]) is_block_used_[lid / lids_per_block] = true;
    }
  }

  Task<std::vector<Finding>> run() {
    auto all = for_each(surveyor_.requester(), switches_, nodes_at_once,
                        [this](Switch& each) { return read_table(each); });
    co_await all;
    for (std::uint32_t lid = 1; lid < holders_.size(); ++lid) {
      if (holders_[lid]) follow(lid, *holders_[lid]);
    }
    for (const auto& [cause, lids] : faults_) {
      const auto& [node, port, fate] = cause;
      std::string what = describe_lid(topology(), lids.first, *holders_[lids.first]);
      if (lids.count > 1) what += fmt::format(", and {} more", lids.count - 1);
      findings_.push_back(finding_for(topology(), fate, {node, port}, what));
    }
    co_return std::move(findings_);
  }

 private:
  static constexpr unsigned no_switch = UINT32_MAX;

  struct Switch {
    NodeIndex node;
    bool has_adapter = false;
    bool is_read = false;
    std::uint32_t seen_for_lid = 0;
    unsigned seen_from = 0;
    std::vector<unsigned> next;  ///< By port: the slot of the switch that packets go on to.
  };

  struct Lids {
    std::uint32_t first;
    std::size_t count = 0;
  };

  const Topology& topology() const { return survey_.topology; }

  /// One block of all switches lies together, since a walk reads one LID of each.
  std::uint8_t& entry(unsigned slot, std::uint32_t lid) {
    return tables_[(lid / lids_per_block * switches_.size() + slot) * lids_per_block +
                   lid % lids_per_block];
  }

  void add_lids(PortRef port) {
    const Topology::Port& own = topology()[port];
    if (own.lid == Lid{} || own.lid > max_unicast_lid) return;
    const std::size_t end = raw(own.lid) + (1U << own.lmc);
    holders_.resize(std::max(holders_.size(), end));
    std::fill(&holders_[raw(own.lid)], holders_.data() + end, port);
  }

  void add_ports(Switch& each) {
    for (PortRef port{each.node, 0}; port.number <= topology().nodes[each.node].port_count();
         ++port.number) {
      const auto peer = topology()[port].peer;
      const bool goes_on = fate_of(survey_, port, {}) == Fate::goes_on;
      each.next.push_back(goes_on ? slots_[peer->node] : no_switch);
      if (peer && !topology().nodes[peer->node].is_switch()) each.has_adapter = true;
    }
  }

  Task<> read_table(Switch& each) {
    Surveyor::Lane lane;
    const Way way{each.node};
    const auto info = co_await surveyor_.get<SwitchInfo>(survey_, fixed(lane), way);
    if (!info) co_return note_unread(each, info.error());
    const std::uint32_t top = raw((*info)[SwitchInfo::linear_fdb_top]);
    for (std::uint32_t block = 0; block < is_block_used_.size(); ++block) {
      const std::uint32_t first = block * lids_per_block;
      if (!is_block_used_[block] || first > top) continue;
      const auto table =
          co_await surveyor_.get<LinearForwardingTable>(survey_, fixed(lane), way, block);
      if (!table) co_return note_unread(each, table.error());
      std::copy_n(table->data(), std::min(lids_per_block, top - first + 1),
                  &entry(slots_[each.node], first));
    }
    each.is_read = true;
  }

  void note_unread(const Switch& each, const Error& error) {
    findings_.push_back(
        finding_at("unreachable", topology(), {each.node, 0}, "no routes: " + error.message));
  }

  /// Visits each switch once. Up/down routing leaves some switches without a route to others, so
  /// that is a fault only on a path from a switch that has adapters.
  void follow(std::uint32_t lid, PortRef destination) {
    const bool is_to_switch = destination.number == 0;
    for (const bool from_adapters : {true, false}) {
      for (unsigned start = 0; start < switches_.size(); ++start) {
        if (switches_[start].has_adapter != from_adapters) continue;
        walk(start, lid, destination, from_adapters || !is_to_switch);
      }
    }
  }

  void walk(unsigned start, std::uint32_t lid, PortRef destination, bool must_arrive) {
    for (unsigned slot = start; switches_[slot].is_read;) {
      Switch& here = switches_[slot];
      const PortRef exit{here.node, entry(slot, lid)};
      if (here.seen_for_lid == lid) {
        if (here.seen_from == start) note(Fate::loops, exit, lid);
        return;
      }
      here.seen_for_lid = lid;
      here.seen_from = start;
      slot = exit.number < here.next.size() ? here.next[exit.number] : no_switch;
      if (slot != no_switch) continue;
      const Fate fate = fate_of(survey_, exit, destination);
      // A silent node has its finding already.
      if (fate == Fate::arrives || fate == Fate::unknown) return;
      if (must_arrive || fate != Fate::no_entry) note(fate, exit, lid);
      return;
    }
  }

  void note(Fate fate, PortRef exit, std::uint32_t lid) {
    const unsigned port = fate == Fate::no_entry ? 0 : exit.number;
    ++faults_.try_emplace({exit.node, port, fate}, Lids{lid}).first->second.count;
  }

  Surveyor& surveyor_;
  Survey& survey_;
  std::vector<Switch> switches_;
  std::vector<unsigned> slots_;                  // By node: a switch's place in `switches_`.
  std::vector<std::optional<PortRef>> holders_;  // By LID.
  std::vector<bool> is_block_used_;
  std::vector<std::uint8_t> tables_;
  std::map<std::tuple<NodeIndex, unsigned, Fate>, Lids> faults_;
  std::vector<Finding> findings_;
};

Task<Result<unsigned>> read_entry(Surveyor& surveyor, Survey& survey, NodeIndex node, Lid lid) {
  Surveyor::Lane lane;
  const auto info = co_await surveyor.get<SwitchInfo>(survey, fixed(lane), {node});
  if (!info) co_return fail(info.error());
  if (lid > (*info)[SwitchInfo::linear_fdb_top]) co_return no_route;
  const auto table = co_await surveyor.get<LinearForwardingTable>(survey, fixed(lane), {node},
                                                                  raw(lid) / lids_per_block);
  if (!table) co_return fail(table.error());
  co_return table->at(LinearForwardingTable::ports, raw(lid) % lids_per_block);
}

Task<> explore_route(Surveyor& surveyor, std::array<Lid, 2> stops, Survey& survey,
                     PortExplorer explore) {
  const Topology& topology = survey.topology;
  PortRef at = *topology.origin;
  for (const Lid lid : stops) {
    for (unsigned hops = 0; !holds_lid(topology[end_port_of(topology, at)], lid); ++hops) {
      const bool is_switch = topology.nodes[at.node].is_switch();
      if (hops > (is_switch ? max_hops : 0)) co_return;
      if (is_switch) {
        const auto entry = co_await read_entry(surveyor, survey, at.node, lid);
        if (!entry || *entry == 0 || *entry > topology.nodes[at.node].port_count()) co_return;
        at.number = *entry;
      }
      co_await explore(at);
      if (!topology[at].peer) co_return;
      at = *topology[at].peer;
    }
  }
}

}  // namespace

Task<std::vector<Finding>> check_routes(Surveyor& surveyor, Survey& survey) {
  RouteCheck check(surveyor, survey);
  co_return co_await check.run();
}

Task<Result<Survey>> discover_route(Surveyor& surveyor, Lid from, Lid to) {
  return discover_part(surveyor,
                       std::bind_front(explore_route, std::ref(surveyor), std::array{from, to}));
}

Task<Path> follow_route(Surveyor& surveyor, Survey& survey, PortRef from, PortRef to, Lid lid) {
  const Topology& topology = survey.topology;
  Path path;
  for (PortRef exit = from; from != to; exit = *topology[exit].peer) {
    if (topology.nodes[exit.node].is_switch()) {
      const auto entry = co_await read_entry(surveyor, survey, exit.node, lid);
      if (!entry) {
        path.problem = finding_at("unreachable", topology, {exit.node, 0}, entry.error().message);
        break;
      }
      exit.number = *entry;
    }
    const bool repeats = std::ranges::count(path.exits, exit) > 0;
    const Fate fate = repeats ? Fate::loops : fate_of(survey, exit, to);
    if (fate == Fate::goes_on || (fate == Fate::arrives && exit.number != 0)) {
      path.exits.push_back(exit);
    } else if (fate != Fate::arrives) {
      path.problem = finding_for(topology, fate, exit, describe_lid(topology, raw(lid), to));
      path.failed_exit = exit;
    }
    if (fate != Fate::goes_on) break;
  }
  co_return path;
}

}  // namespace madloom
