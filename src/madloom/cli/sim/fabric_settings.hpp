#pragma once

#include <optional>
#include <string>

#include "madloom/cli/command.hpp"
#include "madloom/fabric/options.hpp"

namespace madloom::cli {

/// What `sim run` and `sim serve` are told about their fabric.
struct FabricSettings {
  std::string topology;
  std::string sm = "builtin";
  std::string opensm_arguments;
  std::string timing = "instant";
  std::optional<unsigned> hop_microseconds;
  std::optional<unsigned> service_microseconds;
  std::optional<unsigned> sma_queue;
  bool fast_timeouts = false;
  std::uint64_t seed = FabricOptions{}.seed;
  std::string pcap;

  FabricOptions options() const;
};

void add_fabric_options(Command& command, FabricSettings& settings);

}  // namespace madloom::cli
