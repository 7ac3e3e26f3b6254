#include "madloom/topology/node_directory.hpp"

#include <algorithm>

#include "madloom/topology/scanner.hpp"

namespace madloom {
namespace {

std::string_view unquoted(std::string_view text) {
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

/// "0x2c903...", ibnetdiscover's bare digits or id, or the "0002:c903:..." of sysfs.
std::optional<Guid> parse_guid(std::string_view text) {
  if (const auto in_id = guid_in_id(text)) return in_id;
  std::string digits(text);
  std::erase(digits, ':');
  const auto number = parse_hex(digits);
  return number ? std::optional(Guid{*number}) : std::nullopt;
}

}  // namespace

NodeDirectory::NodeDirectory(const Topology& topology) {
  const std::size_t count = topology.nodes.size();
  entries_.reserve(count);
  by_id_.reserve(count);
  by_trimmed_description_.reserve(count);
  by_guid_.reserve(2 * count);
  for (NodeIndex index = 0; index < count; ++index) {
    const auto& node = topology.nodes[index];
    entries_.push_back({node.id, node.description, node.is_switch() ? 0U : 1U, node.port_count()});
    by_id_.try_emplace(node.id, index);
    by_trimmed_description_[std::string(trim(node.description))].push_back({index});
    for (unsigned number = 0; number <= node.port_count(); ++number) {
      const Guid guid = node.ports[number].guid;
      if (guid != Guid{}) by_guid_.try_emplace(guid, NodeName{index, number});
    }
    by_guid_[node.guid] = {index};
  }
}

NodeDirectory::Matches NodeDirectory::match(std::string_view name) const {
  if (const auto id = by_id_.find(std::string(name)); id != by_id_.end()) return {{id->second}};
  if (const auto similar = by_trimmed_description_.find(std::string(trim(name)));
      similar != by_trimmed_description_.end()) {
    Matches exact = similar->second;
    std::erase_if(exact, [&](NodeName each) { return entries_[each.node].description != name; });
    return exact.empty() ? similar->second : exact;
  }
  if (const auto guid = parse_guid(name); guid && by_guid_.contains(*guid)) {
    return {by_guid_.at(*guid)};
  }
  return {};
}

NodeDirectory::Matches NodeDirectory::match_ignoring_case(std::string_view name) const {
  Matches matches;
  for (NodeIndex index = 0; index < entries_.size(); ++index) {
    if (equal_ignoring_case(name, entries_[index].id) ||
        equal_ignoring_case(trim(name), trim(entries_[index].description))) {
      matches.push_back({index});
    }
  }
  return matches;
}

Result<NodeName> NodeDirectory::only(const Matches& matches, std::string_view name) const {
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) {
    return fail(std::errc::invalid_argument,
                "{} is ambiguous: it names {} nodes; use an id, such as {} or {}", quote(name),
                matches.size(), quote(entries_[matches[0].node].id),
                quote(entries_[matches[1].node].id));
  }
  // Most often this is a host's name without that of its adapter.
  const auto longer = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.description.starts_with(name); });
  return fail(std::errc::no_such_device, "no node has the id, description or GUID {}{}",
              quote(name),
              longer == entries_.end() ? "" : "; did you mean " + quote(longer->description) + "?");
}

Result<NodeName> NodeDirectory::find(std::string_view text) const {
  if (trim(text).empty()) return fail(std::errc::invalid_argument, "the node's name is empty");
  // A description may itself have quotes or end in brackets, so the whole text comes first.
  std::string_view name = unquoted(trim(text));
  for (const std::string_view whole : {text, name}) {
    if (const Matches matches = match(whole); !matches.empty()) return only(matches, whole);
  }
  std::optional<std::uint64_t> port;
  if (const std::size_t open = name.rfind('['); open != name.npos && name.ends_with(']')) {
    const std::string_view number = trim(name.substr(open + 1, name.size() - open - 2));
    port = parse_number(number);
    if (!port) return fail(std::errc::invalid_argument, "{} is not a port number", quote(number));
    name = unquoted(trim(name.substr(0, open)));
  }
  const Matches matches = match(name);
  auto found = only(matches.empty() ? match_ignoring_case(name) : matches, name);
  if (!found || !port) return found;

  const Entry& entry = entries_[found->node];
  if (*port < entry.first_port || *port > entry.last_port) {
    return fail(std::errc::invalid_argument, "{} has no port {}: its ports are {} to {}",
                quote(name), *port, entry.first_port, entry.last_port);
  }
  if (found->port.value_or(0) != 0 && found->port != port) {
    return fail(std::errc::invalid_argument, "{} is the GUID of port {}, not of port {}",
                quote(name), *found->port, *port);
  }
  return NodeName{found->node, static_cast<unsigned>(*port)};
}

}  // namespace madloom
