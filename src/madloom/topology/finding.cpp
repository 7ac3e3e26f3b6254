#include "madloom/topology/finding.hpp"

#include <fmt/format.h>

#include "madloom/base/json_string.hpp"
#include "madloom/base/text.hpp"

namespace madloom {
namespace {

std::string members_of(std::string_view prefix, Guid guid, std::string_view description) {
  return fmt::format(R"("{0}node": "{1}", "{0}description": {2})", prefix, to_string(guid),
                     json_string(description));
}

std::string site_members(std::string_view prefix, const std::optional<Site>& site) {
  if (!site) {
    return fmt::format(R"("{0}node": null, "{0}description": null, "{0}port": null)", prefix);
  }
  return fmt::format(R"({}, "{}port": {})", members_of(prefix, site->guid, site->description),
                     prefix, site->port == 0 ? "null" : std::to_string(site->port));
}

std::string describe_twin(const Topology& topology, PortRef behind, PortRef port) {
  if (port == behind) {
    return "leads to itself: it has a loopback plug, or the node behind it has the same GUID";
  }
  const Finding twin = finding_at({}, topology, port, {});
  return fmt::format(
      "the node behind this port has the GUID of {}{}, unless a cable was moved during the sweep",
      to_string(*twin.at), twin.peer ? ", which is on " + to_string(*twin.peer) : "");
}

Finding finding_of(const Topology& topology, const Unreachable& entry) {
  const std::string failure =
      entry.request.empty() && entry.route.empty()
          ? entry.reason
          : fmt::format("{}{}via 0{}{}: {}", entry.request, entry.request.empty() ? "" : " ",
                        entry.route.empty() ? "" : ",", fmt::join(entry.route, ","), entry.reason);
  if (!entry.behind) {
    return finding_at("unreachable", topology, topology.origin.value_or(PortRef{}), failure);
  }
  if (entry.twin) {
    return finding_at("duplicate-guid", topology, *entry.behind,
                      describe_twin(topology, *entry.behind, *entry.twin));
  }
  if (const auto peer = topology[*entry.behind].peer) {
    return finding_at("unreachable", topology, *peer, failure);
  }
  return finding_at("unreachable", topology, *entry.behind,
                    "the node behind this port: " + failure);
}

}  // namespace

Site site_of(const Topology& topology, PortRef port) {
  const Topology::Node& node = topology.nodes[port.node];
  return {node.guid, node.description, port.number};
}

Finding finding_at(std::string_view kind, const Topology& topology, PortRef port,
                   std::string message) {
  Finding finding{kind, site_of(topology, port), std::nullopt, std::move(message)};
  if (const auto peer = topology[port].peer) finding.peer = site_of(topology, *peer);
  return finding;
}

std::vector<Finding> findings_of(const Topology& topology, std::span<const Unreachable> entries) {
  std::vector<Finding> findings;
  for (const Unreachable& entry : entries) findings.push_back(finding_of(topology, entry));
  return findings;
}

void append(std::vector<Finding>& findings, std::vector<Finding> more) {
  std::ranges::move(more, std::back_inserter(findings));
}

std::string to_string(const Site& site) {
  return fmt::format("{}{} ({})", in_quotes(site.description),
                     site.port == 0 ? "" : fmt::format("[{}]", site.port), to_string(site.guid));
}

std::string to_string(const Finding& finding) {
  if (!finding.at) return finding.message;
  return fmt::format("{}{}: {}", to_string(*finding.at),
                     finding.peer ? " to " + to_string(*finding.peer) : "", finding.message);
}

std::string to_comments(std::span<const Finding> findings) {
  // Readers of these formats have short line buffers, and take the overflow for a new line.
  constexpr std::size_t max_line_bytes = 200;
  std::string text;
  for (const Finding& finding : findings) {
    const std::string whole = fmt::format("{}: {}", finding.kind, to_string(finding));
    for (std::string_view rest = whole; !rest.empty();) {
      const std::string_view part = utf8_prefix(rest, max_line_bytes);
      // A backslash at the end of a line would continue it.
      text += fmt::format("#{}{}{}\n", rest.size() == whole.size() ? " " : " ... ", part,
                          part.ends_with('\\') ? "..." : "");
      rest.remove_prefix(part.size());
    }
  }
  return text;
}

std::string json_members(const Finding& finding) {
  return fmt::format(R"("kind": "{}", {}, {}, "message": {})", finding.kind,
                     site_members("", finding.at), site_members("peer_", finding.peer),
                     json_string(finding.message));
}

std::string to_json(std::span<const Finding> findings) {
  std::vector<std::string> entries;
  for (const Finding& finding : findings) {
    entries.push_back('{' + json_members(finding) + '}');
  }
  return json_array(entries);
}

std::string node_members(std::string_view prefix, const Topology::Node& node) {
  return members_of(prefix, node.guid, node.description);
}

std::string_view utf8_prefix(std::string_view text, std::size_t max_bytes) {
  constexpr std::size_t max_continuation_bytes = 3;
  if (text.size() <= max_bytes) return text;
  std::size_t size = max_bytes;
  while (size > 0 && max_bytes - size < max_continuation_bytes && (text[size] & 0xC0) == 0x80)
    --size;
  return text.substr(0, size);
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace madloom
