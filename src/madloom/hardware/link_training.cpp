#include "madloom/hardware/link_training.hpp"

#include <algorithm>

#include "madloom/wire/port_rates.hpp"

namespace madloom::hardware {
namespace {

SpeedBits enabled_on(const Port& port) {
  SpeedBits speeds = enabled_speeds(port.info);
  // FDR10 is a faster coding of QDR, and goes when QDR does.
  speeds.fdr10 = port.fdr10_enabled && (speeds.base & active_bits(LinkSpeed::qdr).base) != 0;
  return speeds;
}

}  // namespace

std::optional<LinkRate> negotiate(const Port& one, const Port& other) {
  const auto width =
      widest_of(one.info[PortInfo::link_width_enabled] & other.info[PortInfo::link_width_enabled]);
  const auto speed = fastest_of(enabled_on(one) & enabled_on(other));
  if (!width || !speed) return std::nullopt;
  if (!one.extras || !one.extras->cable_limit) return LinkRate{*width, *speed};
  const LinkRate limit = *one.extras->cable_limit;
  return LinkRate{std::min(*width, limit.width), std::min(*speed, limit.speed)};
}

bool supports(const Port& port, LinkRate rate) {
  SpeedBits speeds = supported_speeds(port.info);
  speeds.fdr10 = port.fdr10_supported;
  return (port.info[PortInfo::link_width_supported] & width_bit(rate.width)) != 0 &&
         fastest_of(speeds & active_bits(rate.speed)) == rate.speed;
}

void show_rate(Port& port, LinkRate rate) {
  const SpeedBits speed = active_bits(rate.speed);
  port.fdr10_active = speed.fdr10 != 0;
  port.info.set(PortInfo::link_width_active, width_bit(rate.width))
      .set(PortInfo::link_speed_active, speed.base)
      .set(PortInfo::link_speed_ext_active, speed.extended)
      .set(PortInfo::link_speed_ext_active2, speed.extended2);
}

}  // namespace madloom::hardware
