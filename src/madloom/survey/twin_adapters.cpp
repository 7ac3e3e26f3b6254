#include "madloom/survey/twin_adapters.hpp"

#include <fmt/format.h>

namespace madloom {
namespace {

std::vector<PortRef> answering_ports(const Survey& survey, NodeIndex node) {
  std::vector<PortRef> ports;
  for (PortRef port{node, 1}; port.number < survey.details[node].size(); ++port.number) {
    if (survey[port].info && survey.topology[port].peer) ports.push_back(port);
  }
  return ports;
}

Task<std::optional<Finding>> compare_descriptions(Surveyor& surveyor, Survey& survey,
                                                  NodeIndex node) {
  const Topology& topology = survey.topology;
  const std::vector<PortRef> ports = answering_ports(survey, node);
  Surveyor::Lane lane;
  // The survey's own description may be from a name map.
  std::optional<std::string> first;
  for (const PortRef port : ports) {
    auto asking = surveyor.get<NodeDescription>(survey, fixed(lane), way_to(topology, port));
    const auto reply = co_await asking;
    if (!reply) co_return finding_at("unreachable", topology, port, reply.error().message);
    const std::string text = in_quotes((*reply)[NodeDescription::text]);
    if (!first) first = text;
    if (text == first) continue;
    co_return finding_at("duplicate-guid", topology, port,
                         fmt::format("answers as {}, and port {} as {}: two nodes have this GUID",
                                     text, ports.front().number, *first));
  }
  co_return std::nullopt;
}

}  // namespace

Task<std::vector<Finding>> find_twin_adapters(Surveyor& surveyor, Survey& survey,
                                              std::vector<NodeIndex> nodes) {
  std::erase_if(nodes, [&](NodeIndex node) {
    return node >= survey.details.size() || survey.topology.nodes[node].is_switch() ||
           answering_ports(survey, node).size() < 2;
  });
  auto asking = collect(surveyor.requester(), nodes, nodes_at_once, [&](NodeIndex node) {
    return compare_descriptions(surveyor, survey, node);
  });
  auto answers = co_await asking;
  std::vector<Finding> findings;
  for (auto& answer : answers) {
    if (answer) findings.push_back(std::move(*answer));
  }
  co_return findings;
}

}  // namespace madloom
