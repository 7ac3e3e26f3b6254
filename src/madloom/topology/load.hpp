#pragma once

#include <string_view>

#include "madloom/base/result.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

/// `source` is a file in any known format, "-" for standard input, or a generator such as
/// "fat-tree:24". The caller shows `Topology::warnings` to the user.
Result<Topology> load_topology(std::string_view source);

}  // namespace madloom
