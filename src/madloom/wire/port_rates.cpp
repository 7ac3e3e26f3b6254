#include "madloom/wire/port_rates.hpp"

#include <array>

namespace madloom {
namespace {

constexpr std::array<SpeedBits, 9> active_by_speed{{{1, 0, 0, 0},
                                                    {2, 0, 0, 0},
                                                    {4, 0, 0, 0},
                                                    {4, 1, 0, 0},
                                                    {4, 0, 1, 0},
                                                    {4, 0, 2, 0},
                                                    {4, 0, 4, 0},
                                                    {4, 0, 8, 0},
                                                    {4, 0, 8, 1}}};

}  // namespace

unsigned width_bit(LinkWidth width) {
  switch (width) {
    case LinkWidth::x1:
      return 1;
    case LinkWidth::x4:
      return 2;
    case LinkWidth::x8:
      return 4;
    case LinkWidth::x12:
      return 8;
    case LinkWidth::x2:
      return 16;
  }
  return 0;
}

std::optional<LinkWidth> widest_of(unsigned width_bits) {
  using enum LinkWidth;
  for (const LinkWidth width : {x12, x8, x4, x2, x1}) {
    if ((width_bits & width_bit(width)) != 0) return width;
  }
  return std::nullopt;
}

SpeedBits active_bits(LinkSpeed speed) { return active_by_speed[raw(speed)]; }

std::optional<LinkSpeed> fastest_of(SpeedBits speeds) {
  using enum LinkSpeed;
  if ((speeds.extended2 & active_bits(xdr).extended2) != 0) return xdr;
  for (const LinkSpeed speed : {ndr, hdr, edr, fdr}) {
    if ((speeds.extended & active_bits(speed).extended) != 0) return speed;
  }
  if ((speeds.fdr10 & active_bits(fdr10).fdr10) != 0) return fdr10;
  for (const LinkSpeed speed : {qdr, ddr, sdr}) {
    if ((speeds.base & active_bits(speed).base) != 0) return speed;
  }
  return std::nullopt;
}

SpeedBits active_speeds(const PortInfo& info) {
  return {info[PortInfo::link_speed_active], 0, info[PortInfo::link_speed_ext_active],
          info[PortInfo::link_speed_ext_active2]};
}

SpeedBits supported_speeds(const PortInfo& info) {
  return {info[PortInfo::link_speed_supported], 0, info[PortInfo::link_speed_ext_supported],
          info[PortInfo::link_speed_ext_supported2]};
}

SpeedBits enabled_speeds(const PortInfo& info) {
  const unsigned base = info[PortInfo::link_speed_enabled];
  const unsigned extended = info[PortInfo::link_speed_ext_enabled];
  if (extended == extended_speeds_disabled) return {base};
  return {base, 0, extended, info[PortInfo::link_speed_ext_enabled2]};
}

}  // namespace madloom
