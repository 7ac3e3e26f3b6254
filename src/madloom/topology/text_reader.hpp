#pragma once

#include <string>
#include <string_view>

#include "madloom/base/result.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

inline constexpr std::size_t max_include_depth = 16;
inline constexpr std::size_t max_includes = 65536;

/// Reads ibnetdiscover's output, an ibsim netfile or JSON. `file_name` appears in messages, and
/// included files are looked for beside it. The caller shows `Topology::warnings` to the user.
Result<Topology> parse_topology(std::string_view text, const std::string& file_name);

}  // namespace madloom
