#include "madloom/topology/drawing.hpp"

#include <map>

#include <fmt/format.h>

#include "madloom/base/bytes.hpp"
#include "madloom/base/json_string.hpp"
#include "madloom/base/text.hpp"
#include "madloom/topology/tiers.hpp"

namespace madloom {
namespace {

constexpr std::string_view page =
#include "page.inc"
    ;
constexpr std::string_view data_marker = "FABRIC_DATA";

std::string replaced(std::string_view text, char special, std::string_view replacement) {
  std::string result;
  result.reserve(text.size());
  for (const char c : text) c == special ? result += replacement : result += c;
  return result;
}

/// Graphviz expands character entities in a label.
std::string dot_string(std::string_view text) { return replaced(in_quotes(text), '&', "&amp;"); }

}  // namespace

std::string to_dot(const Topology& topology, std::span<const Finding> findings) {
  constexpr std::string_view alarming = "color=red fontcolor=red penwidth=2";
  const std::vector<unsigned> tiers = tiers_of(topology);
  std::string text = to_comments(findings) +
                     "graph fabric {\n  graph [ranksep=1.5 nodesep=0.15]\n"
                     "  node [fontname=\"sans-serif\" fontsize=10]\n"
                     "  edge [fontname=\"sans-serif\" fontsize=9 color=gray55]\n";
  const auto out = std::back_inserter(text);
  std::map<unsigned, std::string> ranks;
  for (NodeIndex index = 0; index < topology.nodes.size(); ++index) {
    const Topology::Node& node = topology.nodes[index];
    const std::string guid = to_string(node.guid);
    // A built-in adapter is left to hang below its own switch.
    fmt::format_to(is_built_in(topology, index) ? out : std::back_inserter(ranks[tiers[index]]),
                   "    \"{0}\" [label={1} tooltip=\"{0}\" shape={2}]\n", guid,
                   dot_string(node.description.empty() ? guid : node.description),
                   node.is_switch() ? "box" : "ellipse");
  }
  for (const auto& rank : ranks) fmt::format_to(out, "  {{\n    rank=same\n{}  }}\n", rank.second);

  std::map<std::pair<Guid, unsigned>, std::string_view> marks;
  for (const Finding& finding : findings) {
    if (!finding.at) continue;
    const Site& at = *finding.at;
    if (finding.peer) {
      marks[{at.guid, at.port}] = marks[{finding.peer->guid, finding.peer->port}] = finding.kind;
    } else if (at.port == 0) {
      fmt::format_to(out, "  \"{}\" [{}]\n", to_string(at.guid), alarming);
    } else {
      fmt::format_to(out,
                     "  \"{0}:{1}\" [label=\"{2}\" style=dashed {3}]\n"
                     "  \"{0}\" -- \"{0}:{1}\" [taillabel={1} style=dashed {3}]\n",
                     to_string(at.guid), at.port, finding.kind, alarming);
    }
  }
  for (auto [upper, lower] : cables_of(topology)) {
    if (tiers[upper.node] < tiers[lower.node]) std::swap(upper, lower);
    const Guid guid = topology.nodes[upper.node].guid;
    const std::string rate = to_string(topology[upper].rate);
    const auto mark = marks.find({guid, upper.number});
    fmt::format_to(
        out, "  \"{}\" -- \"{}\" [tooltip=\"port {} to port {}, {}\"{}]\n", to_string(guid),
        to_string(topology.nodes[lower.node].guid), upper.number, lower.number, rate,
        mark == marks.end() ? ""
                            : fmt::format(" xlabel=\"{} {}\" {}", mark->second, rate, alarming));
  }
  return std::move(text) + "}\n";
}

std::string to_html(const Topology& topology, std::span<const Finding> findings) {
  const std::vector<unsigned> tiers = tiers_of(topology);
  std::vector<std::string> nodes;
  for (NodeIndex index = 0; index < topology.nodes.size(); ++index) {
    const Topology::Node& node = topology.nodes[index];
    std::vector<std::uint32_t> lids;
    for (const auto& port : node.ports) {
      if (port.lid != Lid{}) lids.push_back(raw(port.lid));
    }
    nodes.push_back(fmt::format(R"([{},"{}",{},{},[{}]])", json_string(printable(node.description)),
                                to_string(node.guid), tiers[index], is_built_in(topology, index),
                                fmt::join(lids, ",")));
  }
  std::vector<std::string> cables;
  for (const auto& [near, far] : cables_of(topology)) {
    cables.push_back(fmt::format(R"([{},{},{},{},"{}"])", near.node, near.number, far.node,
                                 far.number, to_string(topology[near].rate)));
  }
  const std::string data =
      fmt::format(R"({{"nodes": [{}], "cables": [{}], "findings": {}}})", fmt::join(nodes, ",\n"),
                  fmt::join(cables, ",\n"), to_json(findings));
  // Without a '<', nothing can end the script element that holds the data.
  const std::size_t place = page.find(data_marker);
  return fmt::format("{}{}{}", page.substr(0, place), replaced(data, '<', "\\u003c"),
                     page.substr(place + data_marker.size()));
}

}  // namespace madloom
