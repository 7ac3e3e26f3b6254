#pragma once

#include <string>
#include <vector>

#include "madloom/topology/finding.hpp"

namespace madloom {

struct SlurmTopology {
  std::string text;
  std::vector<Finding> left_out;  ///< Adapters with no host name. The text names them too.
};

/// A topology.conf for Slurm's tree plugin. Each switch lists its hosts, or the tier below it.
SlurmTopology to_slurm(const Topology& topology);

}  // namespace madloom
