#pragma once

#include <optional>

#include "madloom/wire/link_rate.hpp"
#include "madloom/wire/port_info.hpp"

// How PortInfo spells widths and speeds.
namespace madloom {

/// A set of speeds, spread over the four fields that have come to hold them.
struct SpeedBits {
  unsigned base = 0;       ///< LinkSpeed: SDR, DDR, QDR.
  unsigned fdr10 = 0;      ///< MlnxExtPortInfo's LinkSpeed.
  unsigned extended = 0;   ///< LinkSpeedExt: FDR, EDR, HDR, NDR.
  unsigned extended2 = 0;  ///< LinkSpeedExt2: XDR.

  SpeedBits operator&(const SpeedBits& other) const {
    return {base & other.base, fdr10 & other.fdr10, extended & other.extended,
            extended2 & other.extended2};
  }
};

/// The value of LinkSpeedExtEnabled that turns the extended speeds off.
inline constexpr unsigned extended_speeds_disabled = 30;

unsigned width_bit(LinkWidth width);
std::optional<LinkWidth> widest_of(unsigned width_bits);

/// What a link at this speed shows. Each older field holds its fastest value, for older readers.
SpeedBits active_bits(LinkSpeed speed);
std::optional<LinkSpeed> fastest_of(SpeedBits speeds);

/// These leave out FDR10, and trust the extended fields: a reader checks the capabilities first.
SpeedBits active_speeds(const PortInfo& info);
SpeedBits supported_speeds(const PortInfo& info);
SpeedBits enabled_speeds(const PortInfo& info);

}  // namespace madloom
