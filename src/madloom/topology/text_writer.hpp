#pragma once

#include <string>

#include "madloom/topology/topology.hpp"

namespace madloom {

/// In ibnetdiscover's format, which ibsim loads too. No description can break out of its line.
std::string to_text(const Topology& topology);

}  // namespace madloom
