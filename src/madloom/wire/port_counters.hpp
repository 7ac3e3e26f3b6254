#pragma once

#include "madloom/wire/layout.hpp"

namespace madloom {

/// Bits of the performance class's CapabilityMask.
namespace performance_capability {
inline constexpr std::uint32_t all_port_select = 1U << 8;
inline constexpr std::uint32_t extended_width = 1U << 9;
inline constexpr std::uint32_t extended_width_no_ietf = 1U << 10;
inline constexpr std::uint32_t xmit_wait = 1U << 12;
inline constexpr std::uint32_t qp1_dropped = 1U << 15;
}  // namespace performance_capability

/// Bits of its CapabilityMask2.
namespace performance_capability2 {
inline constexpr std::uint32_t extended_error_counters = 1U << 1;
}  // namespace performance_capability2

/// The PortSelect value that means the sum over all ports.
inline constexpr unsigned all_ports = 0xFF;

/// Each counter stops at its largest value. Data is counted in units of four bytes.
struct PortCounters : Layout<PortCounters, 44> {
  static constexpr std::string_view name = "PortCounters";
  static constexpr std::uint16_t id = 0x12;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr F<> symbol_error_counter{"SymbolErrorCounter", bits(32, 16)};
  static constexpr F<> link_error_recovery_counter{"LinkErrorRecoveryCounter", bits(48, 8)};
  static constexpr F<> link_downed_counter{"LinkDownedCounter", bits(56, 8)};
  static constexpr F<> port_rcv_errors{"PortRcvErrors", bits(64, 16)};
  static constexpr F<> port_rcv_remote_physical_errors{"PortRcvRemotePhysicalErrors", bits(80, 16)};
  static constexpr F<> port_rcv_switch_relay_errors{"PortRcvSwitchRelayErrors", bits(96, 16)};
  static constexpr F<> port_xmit_discards{"PortXmitDiscards", bits(112, 16)};
  static constexpr F<> port_xmit_constraint_errors{"PortXmitConstraintErrors", bits(128, 8)};
  static constexpr F<> port_rcv_constraint_errors{"PortRcvConstraintErrors", bits(136, 8)};
  static constexpr F<> counter_select2{"CounterSelect2", bits(144, 8), hex};
  static constexpr F<> local_link_integrity_errors{"LocalLinkIntegrityErrors", bits(152, 4)};
  static constexpr F<> excessive_buffer_overrun_errors{"ExcessiveBufferOverrunErrors",
                                                       bits(156, 4)};
  static constexpr F<> qp1_dropped{"QP1Dropped", bits(160, 16)};
  static constexpr F<> vl15_dropped{"VL15Dropped", bits(176, 16)};
  static constexpr F<> port_xmit_data{"PortXmitData", bits(192, 32)};
  static constexpr F<> port_rcv_data{"PortRcvData", bits(224, 32)};
  static constexpr F<> port_xmit_pkts{"PortXmitPkts", bits(256, 32)};
  static constexpr F<> port_rcv_pkts{"PortRcvPkts", bits(288, 32)};
  static constexpr F<> port_xmit_wait{"PortXmitWait", bits(320, 32)};
  static constexpr auto fields = field_list(
      reserved(0, 8), port_select, counter_select, symbol_error_counter,
      link_error_recovery_counter, link_downed_counter, port_rcv_errors,
      port_rcv_remote_physical_errors, port_rcv_switch_relay_errors, port_xmit_discards,
      port_xmit_constraint_errors, port_rcv_constraint_errors, counter_select2,
      local_link_integrity_errors, excessive_buffer_overrun_errors, qp1_dropped, vl15_dropped,
      port_xmit_data, port_rcv_data, port_xmit_pkts, port_rcv_pkts, port_xmit_wait);
};
static_assert(fields_tile<PortCounters>());

/// The fields from SymbolErrorCounter on need `performance_capability2::extended_error_counters`.
struct PortCountersExtended : Layout<PortCountersExtended, 184> {
  static constexpr std::string_view name = "PortCountersExtended";
  static constexpr std::uint16_t id = 0x1D;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr F<> counter_select2{"CounterSelect2", bits(32, 32), hex};
  static constexpr F<std::uint64_t> port_xmit_data{"PortXmitData", bits(64, 64)};
  static constexpr F<std::uint64_t> port_rcv_data{"PortRcvData", bits(128, 64)};
  static constexpr F<std::uint64_t> port_xmit_pkts{"PortXmitPkts", bits(192, 64)};
  static constexpr F<std::uint64_t> port_rcv_pkts{"PortRcvPkts", bits(256, 64)};
  static constexpr F<std::uint64_t> port_unicast_xmit_pkts{"PortUnicastXmitPkts", bits(320, 64)};
  static constexpr F<std::uint64_t> port_unicast_rcv_pkts{"PortUnicastRcvPkts", bits(384, 64)};
  static constexpr F<std::uint64_t> port_multicast_xmit_pkts{"PortMulticastXmitPkts",
                                                             bits(448, 64)};
  static constexpr F<std::uint64_t> port_multicast_rcv_pkts{"PortMulticastRcvPkts", bits(512, 64)};
  static constexpr F<std::uint64_t> symbol_error_counter{"SymbolErrorCounter", bits(576, 64)};
  static constexpr F<std::uint64_t> link_error_recovery_counter{"LinkErrorRecoveryCounter",
                                                                bits(640, 64)};
  static constexpr F<std::uint64_t> link_downed_counter{"LinkDownedCounter", bits(704, 64)};
  static constexpr F<std::uint64_t> port_rcv_errors{"PortRcvErrors", bits(768, 64)};
  static constexpr F<std::uint64_t> port_rcv_remote_physical_errors{"PortRcvRemotePhysicalErrors",
                                                                    bits(832, 64)};
  static constexpr F<std::uint64_t> port_rcv_switch_relay_errors{"PortRcvSwitchRelayErrors",
                                                                 bits(896, 64)};
  static constexpr F<std::uint64_t> port_xmit_discards{"PortXmitDiscards", bits(960, 64)};
  static constexpr F<std::uint64_t> port_xmit_constraint_errors{"PortXmitConstraintErrors",
                                                                bits(1024, 64)};
  static constexpr F<std::uint64_t> port_rcv_constraint_errors{"PortRcvConstraintErrors",
                                                               bits(1088, 64)};
  static constexpr F<std::uint64_t> local_link_integrity_errors{"LocalLinkIntegrityErrors",
                                                                bits(1152, 64)};
  static constexpr F<std::uint64_t> excessive_buffer_overrun_errors{"ExcessiveBufferOverrunErrors",
                                                                    bits(1216, 64)};
  static constexpr F<std::uint64_t> vl15_dropped{"VL15Dropped", bits(1280, 64)};
  static constexpr F<std::uint64_t> port_xmit_wait{"PortXmitWait", bits(1344, 64)};
  static constexpr F<std::uint64_t> qp1_dropped{"QP1Dropped", bits(1408, 64)};
  static constexpr auto fields = field_list(
      reserved(0, 8), port_select, counter_select, counter_select2, port_xmit_data, port_rcv_data,
      port_xmit_pkts, port_rcv_pkts, port_unicast_xmit_pkts, port_unicast_rcv_pkts,
      port_multicast_xmit_pkts, port_multicast_rcv_pkts, symbol_error_counter,
      link_error_recovery_counter, link_downed_counter, port_rcv_errors,
      port_rcv_remote_physical_errors, port_rcv_switch_relay_errors, port_xmit_discards,
      port_xmit_constraint_errors, port_rcv_constraint_errors, local_link_integrity_errors,
      excessive_buffer_overrun_errors, vl15_dropped, port_xmit_wait, qp1_dropped);
};
static_assert(fields_tile<PortCountersExtended>());

}  // namespace madloom
