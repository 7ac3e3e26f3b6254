#pragma once

#include "madloom/survey/surveyor.hpp"
#include "madloom/topology/finding.hpp"

namespace madloom {

/// Two adapters that share a GUID and use different ports look like one to a discovery. This asks
/// each port of those nodes that have several for the description, and compares the answers.
Task<std::vector<Finding>> find_twin_adapters(Surveyor& surveyor, Survey& survey,
                                              std::vector<NodeIndex> nodes);

}  // namespace madloom
