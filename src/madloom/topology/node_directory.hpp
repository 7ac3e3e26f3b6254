#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tsl/robin_map.h>

#include "madloom/base/hash.hpp"
#include "madloom/base/result.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

struct NodeName {
  NodeIndex node = 0;
  std::optional<unsigned> port;

  bool operator==(const NodeName&) const = default;
};

/// Finds nodes by the names that users type. It copies what it needs, so the topology may go.
class NodeDirectory {
 public:
  explicit NodeDirectory(const Topology& topology);

  /// Takes NODE or NODE[PORT]. NODE, quoted or not, is an id, else a description, else the GUID of
  /// a node, else that of a port, which then names that port.
  Result<NodeName> find(std::string_view text) const;

 private:
  struct Entry {
    std::string id;
    std::string description;
    unsigned first_port = 0;
    unsigned last_port = 0;
  };

  using Matches = std::vector<NodeName>;

  Matches match(std::string_view name) const;
  Matches match_ignoring_case(std::string_view name) const;
  Result<NodeName> only(const Matches& matches, std::string_view name) const;

  std::vector<Entry> entries_;
  tsl::robin_map<std::string, NodeIndex> by_id_;
  tsl::robin_map<std::string, Matches> by_trimmed_description_;
  tsl::robin_map<Guid, NodeName, MixingHash> by_guid_;
};

}  // namespace madloom
