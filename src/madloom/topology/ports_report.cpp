#include "madloom/topology/ports_report.hpp"

#include <map>

#include "madloom/base/bytes.hpp"

namespace madloom {
namespace {

std::optional<NodeType> type_named(std::string_view word) {
  if (equal_ignoring_case(word, "SW")) return NodeType::switch_node;
  if (equal_ignoring_case(word, "CA")) return NodeType::adapter;
  if (equal_ignoring_case(word, "RT")) return NodeType::router;
  return std::nullopt;
}

}  // namespace

/// Gathers what the rows say about each port GUID, then about each node.
struct PortsReport::Builder {
  struct Owner {
    End end;  ///< On a switch, with the highest port number seen.
    std::string_view description;
    Place place;
    NodeIndex node = 0;
  };

  const PortsReport& report;
  Draft& draft;
  std::vector<Owner> owners;
  tsl::robin_map<Guid, std::size_t, MixingHash> by_guid;

  PortRef port_of(const End& end) const { return {owners[by_guid.at(end.guid)].node, end.number}; }

  bool may_describe(const End& end, std::string_view description) const {
    const auto known = by_guid.find(end.guid);
    return known == by_guid.end() || owners[known->second].description == description;
  }

  Result<void> note(const End& end, std::string_view description, Place place) {
    const auto [entry, is_new] = by_guid.try_emplace(end.guid, owners.size());
    if (is_new) owners.push_back({end, description, place});
    Owner& owner = owners[entry->second];
    const bool is_same_port = end.type == NodeType::switch_node || end.number == owner.end.number;
    if (!is_same_port || end.type != owner.end.type || end.lid != owner.end.lid ||
        description != owner.description) {
      return draft.refuse(place, "duplicate GUID: {} has another type, port, LID or name at {}",
                          to_string(end.guid), draft.location(owner.place));
    }
    owner.end.number = std::max(owner.end.number, end.number);
    return {};
  }

  /// The separator may also be part of a description. Then only earlier lines can tell.
  Result<void> note(const Row& row) {
    if (!row.far) return note(row.near, row.descriptions, row.place);
    constexpr std::string_view separator = "' - '";
    const std::string_view both = row.descriptions;
    if (both.size() > 2 * max_description_bytes + separator.size()) {
      return draft.refuse(row.place, "a description in {} has more than {} bytes", quote(both),
                          max_description_bytes);
    }
    const bool is_plain = both.find(separator) == both.rfind(separator);
    std::vector<std::size_t> splits;
    for (std::size_t at = both.find(separator); at != npos; at = both.find(separator, at + 1)) {
      if (is_plain || (may_describe(row.near, both.substr(0, at)) &&
                       may_describe(*row.far, both.substr(at + separator.size())))) {
        splits.push_back(at);
      }
    }
    if (splits.size() != 1) {
      return draft.refuse(row.place, "cannot tell the two descriptions apart in {}", quote(both));
    }
    if (auto noted = note(row.near, both.substr(0, splits[0]), row.place); !noted) return noted;
    return note(*row.far, both.substr(splits[0] + separator.size()), row.place);
  }

  /// Adapters with several ports number them from the node's GUID.
  static Guid base_of(const End& end) { return Guid{raw(end.guid) - end.number}; }

  Result<void> add_node(const std::vector<Owner*>& ports) {
    const Owner& first = *ports.front();
    const auto& announced = report.announced_nodes_;
    const bool is_switch = first.end.type == NodeType::switch_node;
    const bool has_own_guid =
        !is_switch && (ports.size() > 1 || (!announced.contains(first.end.guid) &&
                                            announced.contains(base_of(first.end))));
    const Guid guid = has_own_guid ? base_of(first.end) : first.end.guid;
    Topology::Node node{.type = first.end.type,
                        .id = standard_id(first.end.type, guid),
                        .description = std::string(first.description),
                        .guid = guid,
                        .system_image_guid = guid};
    for (Owner* owner : ports) {
      node.ports.resize(std::max<std::size_t>(node.ports.size(), owner->end.number + 1));
      node.ports[is_switch ? 0 : owner->end.number] = {owner->end.guid, owner->end.lid};
      owner->node = static_cast<NodeIndex>(draft.topology().nodes.size());
    }
    if (auto added = draft.add_node(std::move(node), first.place); !added)
      return fail(added.error());
    return {};
  }

  Result<void> add_nodes() {
    std::vector<std::vector<Owner*>> nodes;
    std::map<std::tuple<NodeType, Guid, std::string_view>, std::size_t> siblings;
    for (Owner& owner : owners) {
      const End& end = owner.end;
      const Guid shared = end.type == NodeType::switch_node ? end.guid : base_of(end);
      const auto [entry, is_new] =
          siblings.try_emplace({end.type, shared, owner.description}, nodes.size());
      if (is_new) nodes.emplace_back();
      nodes[entry->second].push_back(&owner);
    }
    for (const auto& ports : nodes) {
      if (auto added = add_node(ports); !added) return added;
    }
    return {};
  }

  /// A line describes both ends, so one line is enough for a cable.
  Result<void> add_cables() {
    const auto add_end = [&](const Row& row, const End& near, const End& far) {
      return draft.add_end({.port = port_of(near), .offer = row.offer, .place = row.place},
                           port_of(far));
    };
    for (const Row& row : report.rows_) {
      if (!row.far) continue;
      if (row.has_unknown_speed) draft.warn(row.place, unknown_speed_warning);
      if (auto added = add_end(row, row.near, *row.far); !added) return added;
    }
    bool is_excerpt = false;
    for (const Row& row : report.rows_) {
      if (!row.far || draft.has_end(port_of(*row.far))) continue;
      if (!std::exchange(is_excerpt, true)) {
        draft.warn(row.place,
                   "no line is for the far end of this cable, so the report is an excerpt or cut "
                   "short, and cables may be missing");
      }
      if (auto added = add_end(row, *row.far, row.near); !added) return added;
    }
    for (const Row& row : report.rows_) {
      if (row.far || !draft.has_end(port_of(row.near))) continue;
      return draft.refuse(row.place, "the ends of a cable disagree: port {} of {} has none here",
                          row.near.number, quote(row.descriptions));
    }
    return {};
  }
};

bool PortsReport::is_port_line(std::string_view line) {
  Scanner scanner(line);
  return type_named(scanner.letters()) && !scanner.digits().empty() &&
         Scanner::is_digit(scanner.peek());
}

PortsReport::End PortsReport::scan_end(Scanner& scanner) {
  const auto type = type_named(scanner.letters());
  if (!type) scanner.expected("SW, CA or RT");
  return {.type = type.value_or(NodeType::adapter),
          .lid = static_cast<Lid>(scanner.number("the LID", 0, raw(permissive_lid))),
          .number = static_cast<unsigned>(scanner.number("the port number", 1, max_port_number)),
          .guid = scanner.guid()};
}

void PortsReport::add_port_line(Scanner& scanner, Place place) {
  Row row{.near = scan_end(scanner), .place = place};
  PortLine rate;
  if (scanner.peek() == '?') {
    // A port that is down may have no width.
    scanner.word();
    scanner.word();
    rate.has_unknown_speed = true;
  } else if (!scan_rate(scanner, rate)) {
    scanner.expected("a rate such as 4x HDR");
  }
  row.offer = rate.offer;
  row.has_unknown_speed = rate.has_unknown_speed;
  if (scanner.accept('-')) {
    row.far = scan_end(scanner);
    scanner.expect('(');
  }
  const std::string_view rest = scanner.rest();
  const std::size_t close = rest.rfind('\'');
  if (!rest.starts_with('\'') || close == 0) {
    return scanner.expected("a description in single quotes");
  }
  row.descriptions = rest.substr(1, close - 1);
  scanner.move_to(rest.substr(close + 1));
  if (row.far) scanner.expect(')');
  scanner.expect_end_or_comment();
  if (scanner.ok()) rows_.push_back(row);
}

bool PortsReport::add_progress_line(std::string_view line, Place place) {
  const std::size_t brace = line.find('{', line.find(" -> "));
  if (brace == npos) return false;
  Scanner scanner(line.substr(brace + 1));
  const Guid guid = scanner.guid();
  if (!scanner.accept('}')) return false;
  announced_nodes_.try_emplace(guid, place);
  if (!first_announced_) first_announced_ = guid;
  return true;
}

std::optional<Place> PortsReport::place() const {
  return rows_.empty() ? std::nullopt : std::optional(rows_.front().place);
}

Result<void> PortsReport::copy_to(Draft& draft) const {
  Builder builder{*this, draft};
  for (const Row& row : rows_) {
    if (auto noted = builder.note(row); !noted) return noted;
  }
  if (first_announced_)
    draft.set_origin(*first_announced_, {}, announced_nodes_.at(*first_announced_));
  if (auto added = builder.add_nodes(); !added) return added;
  return builder.add_cables();
}

}  // namespace madloom
