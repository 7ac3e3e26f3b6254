#pragma once

#include <optional>
#include <span>
#include <vector>

#include "madloom/topology/finding.hpp"

namespace madloom {

/// For each node of `from`, the node of `to` that has its GUID or, failing that, its port's.
std::vector<std::optional<NodeIndex>> match_nodes(const Topology& from, const Topology& to);

/// Missing, new, moved and degraded cables and nodes. What lies behind a port of `now` that got no
/// answer is called unreachable, never missing, and what lies behind a gap of `before` is never
/// new.
std::vector<Finding> compare(const Topology& before, const Topology& now,
                             std::span<const Unreachable> unreachable = {});

/// Adds to `now` the nodes and cables of `before` that lie behind ports that got no answer.
/// Returns whether there were any.
bool restore_hidden(const Topology& before, Topology& now,
                    std::span<const Unreachable> unreachable);

}  // namespace madloom
