#include "madloom/survey/trace.hpp"

#include <fmt/format.h>

#include "madloom/base/text.hpp"
#include "madloom/survey/forwarding.hpp"
#include "madloom/topology/node_directory.hpp"
#include "madloom/topology/tiers.hpp"

namespace madloom {
namespace {

std::optional<PortRef> holder_of(const Topology& topology, Lid lid) {
  for (NodeIndex node = 0; node < topology.nodes.size(); ++node) {
    for (PortRef port{node, 0}; port.number <= topology.nodes[node].port_count(); ++port.number) {
      if (holds_lid(topology[port], lid)) return port;
    }
  }
  return std::nullopt;
}

Failure no_holder_of(const Topology& topology, Lid lid) {
  const auto has_lid = [](const Topology::Node& node) {
    return std::ranges::any_of(node.ports, [](auto& port) { return port.lid != Lid{}; });
  };
  if (std::ranges::any_of(topology.nodes, has_lid)) {
    return fail(std::errc::no_such_device, "no port has LID {}", raw(lid));
  }
  return fail(std::errc::network_unreachable, "no port has a LID: is a subnet manager running?");
}

Failure no_lid_at(const Survey& survey, PortRef port) {
  const std::string name = to_string(site_of(survey.topology, port));
  if (port.number != 0 && !survey.topology[port].peer) {
    return fail(std::errc::network_unreachable, "{} has no known cable to this fabric", name);
  }
  if (!survey[port].info) return fail(std::errc::timed_out, "{} did not tell its LID", name);
  return fail(std::errc::network_unreachable, "{} has no LID: is a subnet manager running?", name);
}

/// `otherwise` is the error if no adapter has this host name.
Result<NodeName> find_host(const Topology& topology, std::string_view text,
                           const Error& otherwise) {
  std::vector<std::string> adapters;
  NodeName last;
  for (NodeIndex node = 0; node < topology.nodes.size(); ++node) {
    if (text.empty() || !equal_ignoring_case(host_name(topology.nodes[node]), text)) continue;
    adapters.push_back(in_quotes(topology.nodes[node].description));
    last = {node};
  }
  if (adapters.size() == 1) return last;
  if (adapters.empty()) return fail(otherwise);
  return fail(std::errc::invalid_argument, "{} has several adapters; name one of {}",
              printable(text), fmt::join(adapters, ", "));
}

/// Whether the gap is where the path ends, or is about a node on it or that node's twin.
bool touches(const Topology& topology, const Unreachable& gap, const Path& path, Terminus from,
             Terminus to) {
  const auto is_on_path = [&](std::optional<PortRef> port) {
    const auto enters = [&](PortRef exit) { return topology[exit].peer->node == port->node; };
    return port && (port->node == from.port.node || port->node == to.port.node ||
                    std::ranges::any_of(path.exits, enters));
  };
  if (!gap.behind) return is_on_path(topology.origin);
  return gap.behind == path.failed_exit || is_on_path(gap.twin) ||
         is_on_path(topology[*gap.behind].peer);
}

std::vector<Finding> gaps_bearing_on(const Survey& survey, const Path& path, Terminus from,
                                     Terminus to) {
  std::vector<Unreachable> gaps = survey.unreachable;
  if (!from.is_inferred && !to.is_inferred) {
    std::erase_if(gaps, [&](auto& gap) { return !touches(survey.topology, gap, path, from, to); });
  }
  return findings_of(survey.topology, gaps);
}

std::string errors_cell(const PortSample& sample) {
  return sample.reading ? describe_errors(*sample.reading) : "?";
}

std::string errors_object(const PortSample& sample) {
  if (!sample.reading) return "null";
  std::vector<std::string> members;
  for (const FieldInfo& counter : error_counters()) {
    const std::uint64_t value = (*sample.reading)[counter].value_or(0);
    if (value != 0) members.push_back(fmt::format(R"("{}": {})", counter.name, value));
  }
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

}  // namespace

std::optional<Lid> parse_terminus_lid(std::string_view text) {
  const auto number = parse_number(text);
  if (!number || *number > raw(max_unicast_lid)) return std::nullopt;
  return static_cast<Lid>(*number);
}

Result<Terminus> find_terminus(const Survey& survey, std::string_view text) {
  const Topology& topology = survey.topology;
  if (const auto lid = parse_terminus_lid(text)) {
    if (const auto port = holder_of(topology, *lid)) return Terminus{*port, *lid};
    if (!text.starts_with("0x")) return no_holder_of(topology, *lid);
  }
  const auto exact = NodeDirectory(topology).find(text);
  const auto name = exact ? exact : find_host(topology, text, exact.error());
  if (!name) return fail(name.error());
  const unsigned number =
      name->port.value_or(topology.nodes[name->node].first_cabled_port().value_or(1));
  const PortRef port = end_port_of(topology, {name->node, number});
  if (topology[port].lid == Lid{}) return no_lid_at(survey, port);
  return Terminus{port, topology[port].lid, !exact || (!name->port && port.number > 1)};
}

Task<Trace> trace(Surveyor& surveyor, Survey& survey, Terminus from, Terminus to) {
  const Topology& topology = survey.topology;
  const Path path = co_await follow_route(surveyor, survey, from.port, to.port, to.lid);
  Trace result{.arrives = !path.problem};
  if (path.problem) result.findings.push_back(*path.problem);
  append(result.findings, gaps_bearing_on(survey, path, from, to));

  std::vector<PortRef> ports;
  for (const PortRef exit : path.exits) ports.insert(ports.end(), {exit, *topology[exit].peer});
  // A survey of one route does not show whether a LID has a second holder, so each is checked.
  auto read = co_await read_counters(surveyor, topology, ports, Lids::old);
  std::vector<PortSample> samples;
  if (read) {
    samples = std::move(*read);
  } else {
    for (const PortRef port : ports) samples.push_back({port, fail(read.error())});
  }
  append(result.findings, unread_ports(topology, samples));
  for (std::size_t index = 0; index < samples.size(); index += 2) {
    result.hops.push_back({samples[index], samples[index + 1]});
  }
  co_return result;
}

std::string to_table(const Topology& topology, const Trace& trace, Table::Colour colour) {
  constexpr auto right = Table::Align::right;
  Table table({{"HOP", right},
               {""},
               {"NODE"},
               {"GUID"},
               {"LID", right},
               {"PORT", right},
               {"RATE"},
               {.heading = "ERRORS", .is_alarming = true}});
  for (std::size_t index = 0; index < trace.hops.size(); ++index) {
    const Trace::Hop& hop = trace.hops[index];
    for (const PortSample* end : {&hop.exit, &hop.entry}) {
      const bool is_exit = end == &hop.exit;
      const Topology::Node& node = topology.nodes[end->port.node];
      table << (is_exit ? std::to_string(index + 1) : "") << (is_exit ? "from" : "to")
            << printable(node.description) << to_string(node.guid)
            << std::to_string(raw(topology[end_port_of(topology, end->port)].lid))
            << std::to_string(end->port.number)
            << (is_exit ? to_string(topology[end->port].rate) : "") << errors_cell(*end);
    }
  }
  return table.text(colour);
}

std::string to_json(const Topology& topology, const Trace& trace) {
  const auto members = [&](std::string_view prefix, const PortSample& end) {
    return fmt::format(R"({1}, "{0}port": {2}, "{0}lid": {3}, "{0}errors": {4})", prefix,
                       node_members(prefix, topology.nodes[end.port.node]), end.port.number,
                       raw(topology[end_port_of(topology, end.port)].lid), errors_object(end));
  };
  std::vector<std::string> hops;
  for (const Trace::Hop& hop : trace.hops) {
    hops.push_back(fmt::format(R"({{{}, {}, "rate": "{}"}})", members("", hop.exit),
                               members("peer_", hop.entry),
                               to_string(topology[hop.exit.port].rate)));
  }
  return fmt::format("{{\n  \"arrives\": {},\n  \"hops\": {},\n  \"findings\": {}\n}}\n",
                     trace.arrives, json_array(hops), to_json(trace.findings));
}

}  // namespace madloom
