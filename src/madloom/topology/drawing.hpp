#pragma once

#include <span>
#include <string>

#include "madloom/topology/finding.hpp"

// Both draw the fabric by tier, and mark the cables and nodes that the findings are about.
namespace madloom {

/// For Graphviz.
std::string to_dot(const Topology& topology, std::span<const Finding> findings = {});

/// One page that needs no other file and no network.
std::string to_html(const Topology& topology, std::span<const Finding> findings = {});

}  // namespace madloom
