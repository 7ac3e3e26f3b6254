#pragma once

#include "madloom/wire/layout.hpp"

namespace madloom {

// The optional attributes of the performance class. Bit N of CounterSelect resets the Nth counter.

struct PortRcvErrorDetails : Layout<PortRcvErrorDetails, 16> {
  static constexpr std::string_view name = "PortRcvErrorDetails";
  static constexpr std::uint16_t id = 0x15;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr F<> port_local_physical_errors{"PortLocalPhysicalErrors", bits(32, 16)};
  static constexpr F<> port_malformed_packet_errors{"PortMalformedPacketErrors", bits(48, 16)};
  static constexpr F<> port_buffer_overrun_errors{"PortBufferOverrunErrors", bits(64, 16)};
  static constexpr F<> port_dlid_mapping_errors{"PortDLIDMappingErrors", bits(80, 16)};
  static constexpr F<> port_vl_mapping_errors{"PortVLMappingErrors", bits(96, 16)};
  static constexpr F<> port_looping_errors{"PortLoopingErrors", bits(112, 16)};
  static constexpr auto fields =
      field_list(reserved(0, 8), port_select, counter_select, port_local_physical_errors,
                 port_malformed_packet_errors, port_buffer_overrun_errors, port_dlid_mapping_errors,
                 port_vl_mapping_errors, port_looping_errors);
};
static_assert(fields_tile<PortRcvErrorDetails>());

struct PortXmitDiscardDetails : Layout<PortXmitDiscardDetails, 12> {
  static constexpr std::string_view name = "PortXmitDiscardDetails";
  static constexpr std::uint16_t id = 0x16;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr F<> port_inactive_discards{"PortInactiveDiscards", bits(32, 16)};
  static constexpr F<> port_neighbor_mtu_discards{"PortNeighborMTUDiscards", bits(48, 16)};
  static constexpr F<> port_sw_lifetime_limit_discards{"PortSwLifetimeLimitDiscards", bits(64, 16)};
  static constexpr F<> port_sw_hoq_lifetime_limit_discards{"PortSwHOQLifetimeLimitDiscards",
                                                           bits(80, 16)};
  static constexpr auto fields =
      field_list(reserved(0, 8), port_select, counter_select, port_inactive_discards,
                 port_neighbor_mtu_discards, port_sw_lifetime_limit_discards,
                 port_sw_hoq_lifetime_limit_discards);
};
static_assert(fields_tile<PortXmitDiscardDetails>());

struct PortOpRcvCounters : Layout<PortOpRcvCounters, 12> {
  static constexpr std::string_view name = "PortOpRcvCounters";
  static constexpr std::uint16_t id = 0x17;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr F<> port_op_rcv_pkts{"PortOpRcvPkts", bits(32, 32)};
  static constexpr F<> port_op_rcv_data{"PortOpRcvData", bits(64, 32)};
  static constexpr auto fields =
      field_list(reserved(0, 8), port_select, counter_select, port_op_rcv_pkts, port_op_rcv_data);
};
static_assert(fields_tile<PortOpRcvCounters>());

struct PortFlowCtlCounters : Layout<PortFlowCtlCounters, 12> {
  static constexpr std::string_view name = "PortFlowCtlCounters";
  static constexpr std::uint16_t id = 0x18;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr F<> port_xmit_flow_pkts{"PortXmitFlowPkts", bits(32, 32)};
  static constexpr F<> port_rcv_flow_pkts{"PortRcvFlowPkts", bits(64, 32)};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select,
                                            port_xmit_flow_pkts, port_rcv_flow_pkts);
};
static_assert(fields_tile<PortFlowCtlCounters>());

struct PortVlOpPackets : Layout<PortVlOpPackets, 36> {
  static constexpr std::string_view name = "PortVLOpPackets";
  static constexpr std::uint16_t id = 0x19;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_vl{"PortVLOpPackets", bits(32, 16), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_vl);
};
static_assert(fields_tile<PortVlOpPackets>());

struct PortVlOpData : Layout<PortVlOpData, 68> {
  static constexpr std::string_view name = "PortVLOpData";
  static constexpr std::uint16_t id = 0x1A;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_vl{"PortVLOpData", bits(32, 32), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_vl);
};
static_assert(fields_tile<PortVlOpData>());

struct PortVlXmitFlowCtlUpdateErrors : Layout<PortVlXmitFlowCtlUpdateErrors, 8> {
  static constexpr std::string_view name = "PortVLXmitFlowCtlUpdateErrors";
  static constexpr std::uint16_t id = 0x1B;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_vl{"PortVLXmitFlowCtlUpdateErrors", bits(32, 2), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_vl);
};
static_assert(fields_tile<PortVlXmitFlowCtlUpdateErrors>());

struct PortVlXmitWaitCounters : Layout<PortVlXmitWaitCounters, 36> {
  static constexpr std::string_view name = "PortVLXmitWaitCounters";
  static constexpr std::uint16_t id = 0x1C;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_vl{"PortVLXmitWait", bits(32, 16), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_vl);
};
static_assert(fields_tile<PortVlXmitWaitCounters>());

struct SwPortVlCongestion : Layout<SwPortVlCongestion, 36> {
  static constexpr std::string_view name = "SwPortVLCongestion";
  static constexpr std::uint16_t id = 0x30;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_vl{"SWPortVLCongestion", bits(32, 16), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_vl);
};
static_assert(fields_tile<SwPortVlCongestion>());

struct PortRcvConCtrl : Layout<PortRcvConCtrl, 12> {
  static constexpr std::string_view name = "PortRcvConCtrl";
  static constexpr std::uint16_t id = 0x31;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr F<> port_pkt_rcv_fecn{"PortPktRcvFECN", bits(32, 32)};
  static constexpr F<> port_pkt_rcv_becn{"PortPktRcvBECN", bits(64, 32)};
  static constexpr auto fields =
      field_list(reserved(0, 8), port_select, counter_select, port_pkt_rcv_fecn, port_pkt_rcv_becn);
};
static_assert(fields_tile<PortRcvConCtrl>());

struct PortSlRcvFecn : Layout<PortSlRcvFecn, 68> {
  static constexpr std::string_view name = "PortSLRcvFECN";
  static constexpr std::uint16_t id = 0x32;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_sl{"PortSLRcvFECN", bits(32, 32), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_sl);
};
static_assert(fields_tile<PortSlRcvFecn>());

struct PortSlRcvBecn : Layout<PortSlRcvBecn, 68> {
  static constexpr std::string_view name = "PortSLRcvBECN";
  static constexpr std::uint16_t id = 0x33;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_sl{"PortSLRcvBECN", bits(32, 32), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_sl);
};
static_assert(fields_tile<PortSlRcvBecn>());

struct PortXmitConCtrl : Layout<PortXmitConCtrl, 8> {
  static constexpr std::string_view name = "PortXmitConCtrl";
  static constexpr std::uint16_t id = 0x34;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr F<> port_xmit_time_cong{"PortXmitTimeCong", bits(32, 32)};
  static constexpr auto fields =
      field_list(reserved(0, 8), port_select, counter_select, port_xmit_time_cong);
};
static_assert(fields_tile<PortXmitConCtrl>());

struct PortVlXmitTimeCong : Layout<PortVlXmitTimeCong, 64> {
  static constexpr std::string_view name = "PortVLXmitTimeCong";
  static constexpr std::uint16_t id = 0x35;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_vl{"PortVLXmitTimeCong", bits(32, 32), 15};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_vl);
};
static_assert(fields_tile<PortVlXmitTimeCong>());

struct PortXmitDataSl : Layout<PortXmitDataSl, 68> {
  static constexpr std::string_view name = "PortXmitDataSL";
  static constexpr std::uint16_t id = 0x36;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_sl{"PortXmitDataSL", bits(32, 32), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_sl);
};
static_assert(fields_tile<PortXmitDataSl>());

struct PortRcvDataSl : Layout<PortRcvDataSl, 68> {
  static constexpr std::string_view name = "PortRcvDataSL";
  static constexpr std::uint16_t id = 0x37;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> counter_select{"CounterSelect", bits(16, 16), hex};
  static constexpr Array<> by_sl{"PortRcvDataSL", bits(32, 32), 16};
  static constexpr auto fields = field_list(reserved(0, 8), port_select, counter_select, by_sl);
};
static_assert(fields_tile<PortRcvDataSl>());

struct PortExtendedSpeedsCounters : Layout<PortExtendedSpeedsCounters, 140> {
  static constexpr std::string_view name = "PortExtendedSpeedsCounters";
  static constexpr std::uint16_t id = 0x1F;

  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<std::uint64_t> counter_select{"CounterSelect", bits(64, 64), hex};
  static constexpr F<> sync_header_error_counter{"SyncHeaderErrorCounter", bits(128, 16)};
  static constexpr F<> unknown_block_counter{"UnknownBlockCounter", bits(144, 16)};
  static constexpr Array<> error_detection{"ErrorDetectionCounterLane", bits(160, 16), 12};
  static constexpr Array<> fec_correctable{"FECCorrectableBlockCounterLane", bits(352, 32), 12};
  static constexpr Array<> fec_uncorrectable{"FECUncorrectableBlockCounterLane", bits(736, 32), 12};
  static constexpr auto fields = field_list(
      reserved(0, 8), port_select, reserved(16, 48), counter_select, sync_header_error_counter,
      unknown_block_counter, error_detection, fec_correctable, fec_uncorrectable);
};
static_assert(fields_tile<PortExtendedSpeedsCounters>());

struct PortSamplesControl : Layout<PortSamplesControl, 80> {
  static constexpr std::string_view name = "PortSamplesControl";
  static constexpr std::uint16_t id = 0x10;

  static constexpr F<> op_code{"OpCode", bits(0, 8), hex};
  static constexpr F<> port_select{"PortSelect", bits(8, 8)};
  static constexpr F<> tick{"Tick", bits(16, 8)};
  static constexpr F<> counter_width{"CounterWidth", bits(29, 3)};
  static constexpr F<> counter_mask0{"CounterMask0", bits(34, 3)};
  static constexpr F<> counter_masks_1_to_9{"CounterMasks1to9", bits(37, 27), hex};
  static constexpr F<> counter_masks_10_to_14{"CounterMasks10to14", bits(65, 15), hex};
  static constexpr F<> sample_mechanisms{"SampleMechanisms", bits(80, 8)};
  static constexpr F<> sample_status{"SampleStatus", bits(94, 2)};
  static constexpr F<std::uint64_t> option_mask{"OptionMask", bits(96, 64), hex};
  static constexpr F<std::uint64_t> vendor_mask{"VendorMask", bits(160, 64), hex};
  static constexpr F<> sample_start{"SampleStart", bits(224, 32)};
  static constexpr F<> sample_interval{"SampleInterval", bits(256, 32)};
  static constexpr F<> tag{"Tag", bits(288, 16), hex};
  static constexpr Array<> counter_select{"CounterSelect", bits(304, 16), 15, hex};
  static constexpr F<std::uint64_t> samples_only_option_mask{"SamplesOnlyOptionMask", bits(576, 64),
                                                             hex};
  static constexpr auto fields = field_list(
      op_code, port_select, tick, reserved(24, 5), counter_width, reserved(32, 2), counter_mask0,
      counter_masks_1_to_9, reserved(64, 1), counter_masks_10_to_14, sample_mechanisms,
      reserved(88, 6), sample_status, option_mask, vendor_mask, sample_start, sample_interval, tag,
      counter_select, reserved(544, 32), samples_only_option_mask);
};
static_assert(fields_tile<PortSamplesControl>());

}  // namespace madloom
