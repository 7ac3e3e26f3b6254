#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

inline constexpr unsigned topology_format_version = 1;

/// One entry a line, as a member of a document's outermost object.
std::string json_array(const std::vector<std::string>& entries);

/// {"format_version", "nodes", "links", "unreachable"}, in ASCII, with one entry a line.
std::string to_json(const Topology& topology, std::span<const Unreachable> unreachable = {});

/// Whether the text is a JSON object, or has a topology in JSON between prompts and warnings.
bool is_json(std::string_view text);

/// Reads what `to_json` writes, with its keys in any order.
Result<Topology> parse_json_topology(std::string_view text, const std::string& file_name);

}  // namespace madloom
