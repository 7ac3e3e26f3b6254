#pragma once

#include <span>
#include <string>

#include "madloom/topology/topology.hpp"

namespace madloom {

/// In ibnetdiscover's format, which ibsim loads too. No description can break out of its line.
std::string to_text(const Topology& topology, std::span<const Unreachable> unreachable = {});

}  // namespace madloom
