#pragma once

#include <string>
#include <string_view>

#include "madloom/base/result.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

/// Whether the text starts with a generator's name and a colon.
bool is_generator_spec(std::string_view text);

/// Takes NAME:SIZE[,OPTION=VALUE]..., such as "torus:4x4x4,hosts=2,rate=4xEDR". One spec always
/// gives the same fabric, with its hosts first.
Result<Topology> generate_topology(std::string_view spec);

/// "fat-tree:K, leaf-spine:HOSTS, ..."
std::string generator_synopsis();

}  // namespace madloom
