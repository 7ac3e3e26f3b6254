#include "madloom/hardware/power_on.hpp"

#include <algorithm>

#include "madloom/hardware/link_training.hpp"
#include "madloom/wire/port_rates.hpp"

namespace madloom::hardware {
namespace {

constexpr unsigned mtu_4096 = 5;
constexpr unsigned eight_data_vls = 4;
constexpr unsigned vl_arbitration_entries = 8;

unsigned widths_up_to(LinkRate rate) {
  using enum LinkWidth;
  // 2x came with HDR.
  unsigned widths = rate.speed >= LinkSpeed::hdr || rate.width == x2 ? width_bit(x2) : 0;
  if (rate.width == x1) widths = 0;
  for (const LinkWidth width : {x1, x4, x8, x12}) {
    if (width <= rate.width) widths |= width_bit(width);
  }
  return widths;
}

SpeedBits speeds_up_to(LinkSpeed speed) {
  const auto and_below = [](unsigned bit) { return bit == 0 ? 0 : 2 * bit - 1; };
  const SpeedBits top = active_bits(speed);
  return {and_below(top.base), top.fdr10, and_below(top.extended), and_below(top.extended2)};
}

// A switch's port 0 speaks for all of its ports.
LinkRate best_rate(const Topology::Node& identity) {
  LinkRate best{LinkWidth::x4, LinkSpeed::sdr};
  for (const Topology::Port& port : std::span(identity.ports).subspan(1)) {
    best.speed = std::max(best.speed, port.rate.speed);
  }
  return best;
}

void set_capabilities(Port& port, LinkSpeed fastest) {
  namespace first = port_capability;
  namespace second = port_capability2;
  std::uint32_t mask = first::trap | first::sl_mapping | first::led_info |
                       first::system_image_guid | first::capability_mask2 |
                       first::capability_mask_notice;
  mask |= port.node->is_switch() ? first::multicast_fdb_top : first::client_reregistration;
  if (fastest >= LinkSpeed::fdr) mask |= first::extended_speeds;

  std::uint32_t mask2 = second::port_info_extended | second::width_2x;
  if (fastest >= LinkSpeed::hdr) mask2 |= second::speed_hdr;
  if (fastest >= LinkSpeed::ndr) mask2 |= second::speed_ndr;
  if (fastest >= LinkSpeed::xdr) mask2 |= second::extended_speeds2 | second::speed_xdr;
  port.info.set(PortInfo::capability_mask, mask).set(PortInfo::capability_mask2, mask2);
}

PortInfo make_common_port_info() {
  PortInfo info;
  info.set(PortInfo::port_state, PortState::down)
      .set(PortInfo::physical_state, PhysicalState::polling)
      .set(PortInfo::link_down_default_state, PhysicalState::polling)
      .set(PortInfo::mtu_cap, mtu_4096)
      .set(PortInfo::neighbor_mtu, mtu_4096)
      .set(PortInfo::vl_cap, eight_data_vls)
      .set(PortInfo::operational_vls, eight_data_vls)
      .set(PortInfo::vl_arbitration_high_cap, vl_arbitration_entries)
      .set(PortInfo::vl_arbitration_low_cap, vl_arbitration_entries);
  return info;
}

}  // namespace

SwitchInfo initial_switch_info(const Topology::Node& identity) {
  SwitchInfo info;
  info.set(SwitchInfo::linear_fdb_cap, linear_table_entries)
      .set(SwitchInfo::multicast_fdb_cap, multicast_table_entries)
      .set(SwitchInfo::port_state_change, true)
      .set(SwitchInfo::optimized_sl_to_vl_programming, 1)
      .set(SwitchInfo::partition_enforcement_cap, PKeyTable::keys.count)
      .set(SwitchInfo::inbound_enforcement_cap, true)
      .set(SwitchInfo::outbound_enforcement_cap, true)
      .set(SwitchInfo::enhanced_port0, identity.enhanced_port0);
  return info;
}

void power_on(Port& port) {
  static const PortInfo common = make_common_port_info();
  const Topology::Node& identity = *port.node->identity;
  const Topology::Port& described = identity.ports[port.number];
  const LinkRate rate = port.number == 0 ? best_rate(identity) : described.rate;
  const SpeedBits speeds = speeds_up_to(rate.speed);

  port.info = common;
  port.info.set(PortInfo::link_width_supported, widths_up_to(rate))
      .set(PortInfo::link_width_enabled, widths_up_to(rate))
      .set(PortInfo::link_speed_supported, speeds.base)
      .set(PortInfo::link_speed_enabled, speeds.base)
      .set(PortInfo::link_speed_ext_supported, speeds.extended)
      .set(PortInfo::link_speed_ext_enabled, speeds.extended)
      .set(PortInfo::link_speed_ext_supported2, speeds.extended2)
      .set(PortInfo::link_speed_ext_enabled2, speeds.extended2);
  port.fdr10_supported = port.fdr10_enabled = speeds.fdr10 != 0;
  show_rate(port, port.number == 0 ? rate : LinkRate{rate.width, LinkSpeed::sdr});
  if (!port.is_end_port()) return;

  set_capabilities(port, rate.speed);
  port.info.set(PortInfo::gid_prefix, default_gid_prefix)
      .set(PortInfo::lid, described.lid)
      .set(PortInfo::lmc, described.lmc)
      .set(PortInfo::guid_cap, guids_per_port)
      .set(PortInfo::resp_time_value, 16);
  if (port.number != 0) return;
  // No SM moves a base port 0 through the states.
  port.info.set(PortInfo::physical_state, PhysicalState::link_up)
      .set(PortInfo::port_state, identity.enhanced_port0 ? PortState::init : PortState::active);
}

}  // namespace madloom::hardware
