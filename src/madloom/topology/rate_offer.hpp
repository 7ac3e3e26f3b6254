#pragma once

#include <cstdint>
#include <optional>

#include "madloom/wire/port_rates.hpp"

namespace madloom {

/// What a file says about the rate at one end of a cable. ibnetdiscover states the rate it saw.
/// A netfile gives PortInfo's masks of what is enabled, and zero where it says nothing.
struct RateOffer {
  std::optional<LinkRate> stated;
  std::uint8_t widths = 0;           ///< 1 is 1x, 2 is 4x, 4 is 8x, 8 is 12x, 16 is 2x.
  std::uint8_t speeds = 0;           ///< 1 is SDR, 2 is DDR, 4 is QDR.
  std::uint8_t extended_speeds = 0;  ///< 1 is FDR, 2 is EDR, 4 is HDR, 8 is NDR.

  bool operator==(const RateOffer&) const = default;
};

/// The best rate that both ends allow, if there is one. A stated rate allows all lower ones. An end
/// that says nothing allows what the other states, or else 4xSDR.
std::optional<LinkRate> negotiate(const RateOffer& near, const RateOffer& far);

}  // namespace madloom
