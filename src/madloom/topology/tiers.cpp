#include "madloom/topology/tiers.hpp"

#include <algorithm>

#include "madloom/topology/scanner.hpp"

namespace madloom {

bool is_built_in(const Topology& topology, NodeIndex node) {
  const Topology::Node& own = topology.nodes[node];
  return !own.is_switch() && own.description.find("Aggregation Node") != std::string::npos;
}

std::vector<unsigned> tiers_of(const Topology& topology) {
  std::vector<unsigned> tiers(topology.nodes.size());
  std::vector<NodeIndex> queue;
  for (NodeIndex node = 0; node < tiers.size(); ++node) {
    if (!topology.nodes[node].is_switch() && !is_built_in(topology, node)) queue.push_back(node);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const NodeIndex node = queue[next];
    for (const auto& port : topology.nodes[node].ports) {
      if (!port.peer || tiers[port.peer->node] != 0) continue;
      if (!topology.nodes[port.peer->node].is_switch()) continue;
      tiers[port.peer->node] = tiers[node] + 1;
      queue.push_back(port.peer->node);
    }
  }
  for (NodeIndex node = 0; node < tiers.size(); ++node) {
    if (topology.nodes[node].is_switch()) tiers[node] = std::max(tiers[node], 1U);
  }
  return tiers;
}

std::string_view host_name(const Topology::Node& node) {
  const std::string_view description = trim(node.description);
  const std::string_view word = description.substr(0, description.find(' '));
  const auto is_alphanumeric = [](char c) { return Scanner::is_letter(c) || Scanner::is_digit(c); };
  const auto is_allowed = [&](char c) {
    return is_alphanumeric(c) || c == '-' || c == '_' || c == '.';
  };
  const bool is_unnamed = description.find("Mellanox Technologies") != description.npos ||
                          description.starts_with("QLogic Infiniband") || word == "localhost" ||
                          word == "localhost.localdomain";
  const bool is_name = node.type == NodeType::adapter && !is_unnamed && !word.empty() &&
                       is_alphanumeric(word.front()) && std::ranges::all_of(word, is_allowed);
  return is_name ? word : std::string_view();
}

}  // namespace madloom
