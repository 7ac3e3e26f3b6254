#pragma once

#include <map>

#include "madloom/hardware/node.hpp"

namespace madloom {

/// Steady streams of data between end ports. No packet is made: they only move the counters.
class Traffic {
 public:
  /// Replaces the stream between these ports. A rate of zero ends it.
  void set(hardware::Port& from, hardware::Port& to, double bytes_per_second, TimePoint now);

  /// Brings the counters up to date, to within a millisecond, along the paths as they are routed
  /// now. It comes before anything that reads a counter or changes a route.
  void accrue(TimePoint now) {
    if (!streams_.empty() && now - accrued_until_ >= std::chrono::milliseconds(1)) advance(now);
  }

 private:
  struct Stream {
    double bytes_per_second = 0;
    double unsent_bytes = 0;  // Less than one packet.
  };

  void advance(TimePoint now);

  std::map<std::pair<hardware::Port*, hardware::Port*>, Stream> streams_;
  TimePoint accrued_until_;
};

}  // namespace madloom
