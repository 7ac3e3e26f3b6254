#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "madloom/topology/json.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

/// A node or one of its ports, in terms that outlast any one topology.
struct Site {
  Guid guid{};
  std::string description;
  unsigned port = 0;  ///< 0 for the node as a whole.
};

/// Something for an operator to look at.
struct Finding {
  std::string_view kind;     ///< A constant word for programs, such as "degraded-link".
  std::optional<Site> at;    ///< None if it concerns the whole fabric.
  std::optional<Site> peer;  ///< The far end, if `at` has a cable.
  std::string message;       ///< Printable.
};

Site site_of(const Topology& topology, PortRef port);

/// About a port and its cable or, with port 0, about a node.
Finding finding_at(std::string_view kind, const Topology& topology, PortRef port,
                   std::string message);

/// Of the kinds "unreachable" and "duplicate-guid".
std::vector<Finding> findings_of(const Topology& topology, std::span<const Unreachable> entries);

void append(std::vector<Finding>& findings, std::vector<Finding> more);

/// "leaf3"[7] (0x0002c90300001234)
std::string to_string(const Site& site);
/// One printable line, without the kind.
std::string to_string(const Finding& finding);
/// A "# KIND: ..." line for each.
std::string to_comments(std::span<const Finding> findings);
/// The members of its JSON object.
std::string json_members(const Finding& finding);
/// An array, laid out as a member of a document's outermost object.
std::string to_json(std::span<const Finding> findings);

/// "PREFIXnode": GUID, "PREFIXdescription": TEXT
std::string node_members(std::string_view prefix, const Topology::Node& node);

/// As much of the text as fits, without cutting a character in two.
std::string_view utf8_prefix(std::string_view text, std::size_t max_bytes);

/// Printable and in double quotes, with a backslash before each quote and backslash.
std::string in_quotes(std::string_view text);

}  // namespace madloom
