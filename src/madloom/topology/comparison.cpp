#include "madloom/topology/comparison.hpp"

#include <set>

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include "madloom/base/hash.hpp"

namespace madloom {
namespace {

using Matches = std::vector<std::optional<NodeIndex>>;
using PortSet = std::set<std::pair<NodeIndex, unsigned>>;

/// One topology, and where its nodes are in another.
struct Side {
  Side(const Topology& own, const Topology& opposite)
      : topology(own), other(opposite), matches(match_nodes(own, opposite)) {}

  std::optional<PortRef> counterpart(PortRef port) const {
    const auto node = matches[port.node];
    if (!node || port.number > other.nodes[*node].port_count()) return std::nullopt;
    return PortRef{*node, port.number};
  }

  bool keeps_cable(PortRef port) const {
    const auto near = counterpart(port);
    const auto far = counterpart(*topology[port].peer);
    return near && far && other[*near].peer == far;
  }

  /// Each once, and from its adapter's end if it has one.
  std::vector<PortRef> cables() const {
    std::vector<PortRef> ends;
    for (const Cable& cable : cables_of(topology)) {
      ends.push_back(topology.nodes[cable.far.node].is_switch() ? cable.near : cable.far);
    }
    return ends;
  }

  const Topology& topology;
  const Topology& other;
  Matches matches;
};

/// The part of an older topology that a sweep could not see into.
struct Shadow {
  Shadow(const Side& before, const Side& now, std::span<const Unreachable> unreachable)
      : has_node(before.topology.nodes.size()) {
    for (const Unreachable& entry : unreachable) {
      const auto behind = entry.behind ? entry.behind : now.topology.origin;
      if (!behind) continue;
      const auto peer = entry.behind ? now.topology[*behind].peer : behind;
      if (!peer) {
        if (const auto port = now.counterpart(*behind)) spread(before, *port);
      } else if (const auto node = now.matches[peer->node]) {
        // A node that answered in part may have ports that were never explored.
        for (unsigned number = 1; number <= before.topology.nodes[*node].port_count(); ++number) {
          const auto port = before.counterpart({*node, number});
          if (port && !now.topology[*port].peer) spread(before, {*node, number});
        }
      }
    }
  }

  void spread(const Side& before, PortRef start) {
    for (std::vector<PortRef> open{start}; !open.empty();) {
      const PortRef port = open.back();
      open.pop_back();
      const auto peer = before.topology[port].peer;
      if (!peer) continue;
      ports.insert({{port.node, port.number}, {peer->node, peer->number}});
      const Topology::Node& node = before.topology.nodes[peer->node];
      if (before.matches[peer->node]) continue;
      const bool is_new = !has_node[peer->node];
      has_node[peer->node] = true;
      for (unsigned number = 1; is_new && node.is_switch() && number <= node.port_count();
           ++number) {
        open.push_back({peer->node, number});
      }
    }
  }

  std::vector<bool> has_node;
  PortSet ports;
};

class Comparison {
 public:
  Comparison(const Topology& before, const Topology& now, std::span<const Unreachable> unreachable)
      : before_(before, now),
        now_(now, before),
        shadow_(before_, now_, unreachable),
        old_shadow_(now_, before_, before.gaps),
        findings_(findings_of(now, unreachable)) {
    append(findings_, findings_of(before, before.gaps));
  }

  std::vector<Finding> run() && {
    for (NodeIndex node = 0; node < before_.matches.size(); ++node) {
      if (before_.matches[node]) continue;
      if (shadow_.has_node[node]) {
        add("unreachable", before_, {node, 0}, "lay behind a port that got no answer");
      } else {
        add("missing-node", before_, {node, 0}, "is no longer in the fabric");
      }
    }
    for (NodeIndex node = 0; node < now_.matches.size(); ++node) {
      if (now_.matches[node]) continue;
      if (old_shadow_.has_node[node]) {
        add("unreachable", now_, {node, 0}, "lies behind a port that got no answer before");
      } else {
        add("new-node", now_, {node, 0}, "was not in the fabric");
      }
    }
    std::vector<PortRef> gone;
    for (const PortRef end : before_.cables()) {
      if (before_.keeps_cable(end)) {
        compare_rates(end);
      } else if (!shadow_.ports.contains({end.node, end.number})) {
        gone.push_back(end);
      }
    }
    // First ends go first, so that two hosts that swapped places both count as moved.
    std::erase_if(gone, [&](PortRef end) { return has_moved(end); });
    std::erase_if(gone, [&](PortRef end) { return has_moved(*before_.topology[end].peer); });
    for (const PortRef end : gone) add("missing-cable", before_, end, "is gone or down");
    for (const PortRef end : now_.cables()) {
      if (now_.keeps_cable(end) || moved_.contains({end.node, end.number}) ||
          old_shadow_.ports.contains({end.node, end.number})) {
        continue;
      }
      add("new-cable", now_, end, "is new, at " + to_string(now_.topology[end].rate));
    }
    return std::move(findings_);
  }

 private:
  void add(std::string_view kind, const Side& side, PortRef port, std::string message) {
    findings_.push_back(finding_at(kind, side.topology, port, std::move(message)));
  }

  void compare_rates(PortRef old_end) {
    const PortRef end = *before_.counterpart(old_end);
    const LinkRate was = before_.topology[old_end].rate;
    const LinkRate is = now_.topology[end].rate;
    if (is == was) return;
    const bool is_worse = std::pair(gigabits_per_second(is), is.speed) <
                          std::pair(gigabits_per_second(was), was.speed);
    add(is_worse ? "degraded-cable" : "faster-cable", now_, end,
        fmt::format("runs at {}, and ran at {}", to_string(is), to_string(was)));
  }

  /// Whether this end of a cable that is gone now leads to another port, among the same nodes.
  bool has_moved(PortRef old_end) {
    const PortRef old_peer = *before_.topology[old_end].peer;
    const auto end = before_.counterpart(old_end);
    const auto peer = end ? now_.topology[*end].peer : std::nullopt;
    if (!peer || !now_.matches[peer->node] || !before_.matches[old_peer.node] ||
        moved_.contains({end->node, end->number})) {
      return false;
    }
    moved_.insert({{end->node, end->number}, {peer->node, peer->number}});
    add(now_.topology.nodes[end->node].is_switch() ? "moved-cable" : "moved-node", now_, *end,
        "led to " + to_string(site_of(before_.topology, old_peer)));
    compare_rates(old_end);
    return true;
  }

  Side before_;
  Side now_;
  Shadow shadow_;
  Shadow old_shadow_;  // The part of `now_` that the older sweep could not see into.
  PortSet moved_;      // Of `now_`.
  std::vector<Finding> findings_;
};

/// Of the first cabled port of an adapter or a router.
std::optional<Guid> first_port_guid(const Topology::Node& node) {
  const auto number = node.is_switch() ? std::nullopt : node.first_cabled_port();
  return number ? std::optional(node.ports[*number].guid) : std::nullopt;
}

/// A report of ports does not hold the node GUIDs of adapters.
void match_by_port_guid(const Topology& from, const Topology& to, Matches& matches) {
  std::vector<bool> is_taken(to.nodes.size());
  for (const auto& match : matches) {
    if (match) is_taken[*match] = true;
  }
  tsl::robin_map<Guid, NodeIndex, MixingHash> unmatched;
  for (NodeIndex node = 0; node < to.nodes.size(); ++node) {
    if (is_taken[node]) continue;
    if (const auto guid = first_port_guid(to.nodes[node])) unmatched[*guid] = node;
  }
  for (NodeIndex node = 0; node < from.nodes.size(); ++node) {
    const auto guid = matches[node] ? std::nullopt : first_port_guid(from.nodes[node]);
    const auto found = guid ? unmatched.find(*guid) : unmatched.end();
    if (found == unmatched.end()) continue;
    matches[node] = found->second;
    unmatched.erase(found);
  }
}

}  // namespace

Matches match_nodes(const Topology& from, const Topology& to) {
  tsl::robin_map<Guid, NodeIndex, MixingHash> by_guid;
  by_guid.reserve(to.nodes.size());
  for (NodeIndex node = 0; node < to.nodes.size(); ++node) by_guid[to.nodes[node].guid] = node;
  Matches matches;
  for (const auto& node : from.nodes) {
    const auto found = by_guid.find(node.guid);
    matches.push_back(found == by_guid.end() ? std::nullopt : std::optional(found->second));
  }
  match_by_port_guid(from, to, matches);
  return matches;
}

std::vector<Finding> compare(const Topology& before, const Topology& now,
                             std::span<const Unreachable> unreachable) {
  return Comparison(before, now, unreachable).run();
}

bool restore_hidden(const Topology& before, Topology& now,
                    std::span<const Unreachable> unreachable) {
  Side old(before, now);
  const Shadow shadow(old, Side(now, before), unreachable);
  for (NodeIndex node = 0; node < before.nodes.size(); ++node) {
    if (!shadow.has_node[node]) continue;
    old.matches[node] = static_cast<NodeIndex>(now.nodes.size());
    for (auto& port : now.nodes.emplace_back(before.nodes[node]).ports) port.peer.reset();
  }
  for (const auto& [node, number] : shadow.ports) {
    const Topology::Port& was = before[{node, number}];
    const auto near = old.counterpart({node, number});
    const auto far = old.counterpart(*was.peer);
    if (!near || !far || now[*near].peer || now[*far].peer) continue;
    now[*near] = was;
    now[*far] = before[*was.peer];
    now[*near].peer = far;
    now[*far].peer = near;
  }
  return !shadow.ports.empty();
}

}  // namespace madloom
