#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

/// The names that an operator gives nodes, in lines such as: 0x0002c90300001234 "leaf 3"
struct NameMap {
  std::map<Guid, std::string> names;
  std::vector<std::string> warnings;  ///< Each as "FILE:LINE: ...". Show these to the user.

  /// Puts the names in the place of the descriptions.
  void apply_to(Topology& topology) const;
};

Result<NameMap> parse_name_map(std::string_view text, std::string_view file_name);
Result<NameMap> load_name_map(const std::string& path);

}  // namespace madloom
