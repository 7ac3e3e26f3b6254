#pragma once

#include <cstdint>
#include <random>

namespace madloom::hardware {

/// The one source of randomness of a fabric. A seed gives the same draws with any standard library.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : generator_(seed) {}

  /// From 0 up to, but not including, 1.
  double fraction() { return static_cast<double>(generator_() >> 11) * 0x1.0p-53; }
  bool happens(double probability) { return probability > 0 && fraction() < probability; }

 private:
  std::mt19937_64 generator_;
};

}  // namespace madloom::hardware
