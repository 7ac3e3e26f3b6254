#pragma once

#include <cstdint>

#include "madloom/base/time.hpp"
#include "madloom/engine/types.hpp"
#include "madloom/port/adapter.hpp"

namespace madloom {

/// How long the fabric takes. All zero, as at first, means no time at all.
struct Timing {
  Duration hop{};          ///< To cross one link.
  Duration service{};      ///< For a node's agent to answer one request. It serves one at a time.
  unsigned sma_queue = 8;  ///< SMPs that an SMA holds, with the one in service. It drops the rest.
  unsigned gsa_queue = 512;  ///< Likewise for the node's agents on QP1.

  /// A model, with figures of the order that real switches show.
  static constexpr Timing realistic() {
    return {.hop = std::chrono::microseconds(2), .service = std::chrono::microseconds(200)};
  }
};

struct FabricOptions {
  Timing timing;
  /// A request that the fabric loses, or whose reply from a node it loses, times out at once.
  bool fast_timeouts = false;
  std::uint64_t seed = 1;
  /// With `omni_path`, ports also carry MADs of base version 0x80, for agents to answer.
  LinkLayer link_layer = LinkLayer::infiniband;
  EngineLimits limits;
};

/// What happens to each packet, once a trip. Each is a probability.
struct PacketFaults {
  double loss = 0;
  double duplicate = 0;
  double reorder = 0;
};

}  // namespace madloom
