#include "madloom/topology/topology.hpp"

#include <algorithm>

#include <tsl/robin_set.h>

#include "madloom/base/bytes.hpp"
#include "madloom/base/hash.hpp"
#include "madloom/base/text.hpp"

namespace madloom {
namespace {

/// The top byte marks these as locally administered, so no vendor's GUID is among them.
constexpr std::uint64_t first_spare_guid = 0x0200'0000'0000'0001;

void fill_in_guids(Topology& topology) {
  tsl::robin_set<Guid, MixingHash> taken{Guid{}};
  taken.reserve(2 * topology.nodes.size());
  for (const auto& node : topology.nodes) {
    taken.insert(node.guid);
    for (const auto& port : node.ports) {
      if (port.guid != Guid{}) taken.insert(port.guid);
    }
  }
  std::uint64_t next_spare = first_spare_guid;
  for (auto& node : topology.nodes) {
    if (node.is_switch()) {
      if (node.ports[0].guid == Guid{}) node.ports[0].guid = node.guid;
      continue;
    }
    for (unsigned number = 1; number <= node.port_count(); ++number) {
      Guid& guid = node.ports[number].guid;
      if (guid != Guid{}) continue;
      guid = Guid{raw(node.guid) + number};
      while (!taken.insert(guid).second) guid = Guid{next_spare++};
    }
  }
}

void fill_in_rates(Topology::Node& node) {
  std::optional<LinkRate> fastest;
  for (const auto& port : node.ports) {
    if (!port.peer || port.rate == fastest) continue;
    if (!fastest || gigabits_per_second(port.rate) > gigabits_per_second(*fastest)) {
      fastest = port.rate;
    }
  }
  for (auto& port : node.ports) {
    if (!port.peer) port.rate = fastest.value_or(LinkRate{});
  }
}

}  // namespace

std::vector<Cable> cables_of(const Topology& topology) {
  std::vector<Cable> cables;
  for (NodeIndex node = 0; node < topology.nodes.size(); ++node) {
    for (PortRef port{node, 1}; port.number <= topology.nodes[node].port_count(); ++port.number) {
      const auto peer = topology[port].peer;
      if (peer && std::pair(node, port.number) <= std::pair(peer->node, peer->number)) {
        cables.push_back({port, *peer});
      }
    }
  }
  return cables;
}

std::string standard_id(NodeType type, Guid guid) {
  const char letter = type == NodeType::switch_node ? 'S' : type == NodeType::router ? 'R' : 'H';
  return fmt::format("{}-{:016x}", letter, raw(guid));
}

std::optional<Guid> guid_in_id(std::string_view id) {
  if (id.size() != 18 || id[1] != '-') return std::nullopt;
  if (std::string_view("SHRshr").find(id[0]) == std::string_view::npos) return std::nullopt;
  const auto number = parse_hex(id.substr(2));
  return number ? std::optional(Guid{*number}) : std::nullopt;
}

void fill_in_ports(Topology& topology) {
  fill_in_guids(topology);
  for (auto& node : topology.nodes) fill_in_rates(node);
}

std::optional<unsigned> Topology::Node::first_cabled_port() const {
  for (unsigned number = 0; number < ports.size(); ++number) {
    if (ports[number].peer) return number;
  }
  return std::nullopt;
}

std::size_t lids_needed(const Topology& topology) {
  const auto is_cabled = [](const Topology::Port& port) { return port.peer.has_value(); };
  std::size_t count = 0;
  for (const auto& node : topology.nodes) {
    count += node.is_switch() ? 1 : std::ranges::count_if(node.ports, is_cabled);
  }
  return count;
}

Result<void> check_lid_count(std::uint64_t count) {
  if (count <= raw(max_unicast_lid)) return {};
  return fail(std::errc::value_too_large,
              "the fabric needs at least {} LIDs, and a subnet has only 49,151", count);
}

}  // namespace madloom
