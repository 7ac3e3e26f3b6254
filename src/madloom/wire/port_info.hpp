#pragma once

#include "madloom/wire/layout.hpp"

namespace madloom {

enum class PortState : std::uint8_t { no_change = 0, down = 1, init = 2, armed = 3, active = 4 };

enum class PhysicalState : std::uint8_t {
  no_change = 0,
  sleep = 1,
  polling = 2,
  disabled = 3,
  training = 4,
  link_up = 5,
};

std::string_view to_string(PortState state);
std::string_view to_string(PhysicalState state);

/// Bits of PortInfo's CapabilityMask.
namespace port_capability {
inline constexpr std::uint32_t is_sm = 1U << 1;
inline constexpr std::uint32_t trap = 1U << 3;
inline constexpr std::uint32_t sl_mapping = 1U << 6;
inline constexpr std::uint32_t led_info = 1U << 9;
inline constexpr std::uint32_t system_image_guid = 1U << 11;
inline constexpr std::uint32_t extended_speeds = 1U << 14;
inline constexpr std::uint32_t capability_mask2 = 1U << 15;
inline constexpr std::uint32_t capability_mask_notice = 1U << 22;
inline constexpr std::uint32_t client_reregistration = 1U << 25;
inline constexpr std::uint32_t multicast_fdb_top = 1U << 30;
}  // namespace port_capability

/// Bits of PortInfo's CapabilityMask2.
namespace port_capability2 {
inline constexpr std::uint32_t port_info_extended = 1U << 1;
inline constexpr std::uint32_t width_2x = 1U << 4;
inline constexpr std::uint32_t speed_hdr = 1U << 5;
inline constexpr std::uint32_t speed_ndr = 1U << 10;
inline constexpr std::uint32_t extended_speeds2 = 1U << 11;
inline constexpr std::uint32_t speed_xdr = 1U << 12;
}  // namespace port_capability2

/// The modifier's low byte is the port number.
struct PortInfo : Layout<PortInfo, 64> {
  static constexpr std::string_view name = "PortInfo";
  static constexpr std::uint16_t id = 0x15;

  static constexpr F<std::uint64_t> m_key{"M_Key", bits(0, 64), hex};
  static constexpr F<std::uint64_t> gid_prefix{"GIDPrefix", bits(64, 64), hex};
  static constexpr F<Lid> lid{"LID", bits(128, 16)};
  static constexpr F<Lid> master_sm_lid{"MasterSMLID", bits(144, 16)};
  static constexpr F<> capability_mask{"CapabilityMask", bits(160, 32), hex};
  static constexpr F<> diag_code{"DiagCode", bits(192, 16), hex};
  static constexpr F<> m_key_lease_period{"M_KeyLeasePeriod", bits(208, 16)};
  static constexpr F<> local_port_num{"LocalPortNum", bits(224, 8)};
  static constexpr F<> link_width_enabled{"LinkWidthEnabled", bits(232, 8), hex};
  static constexpr F<> link_width_supported{"LinkWidthSupported", bits(240, 8), hex};
  static constexpr F<> link_width_active{"LinkWidthActive", bits(248, 8), hex};
  static constexpr F<> link_speed_supported{"LinkSpeedSupported", bits(256, 4), hex};
  static constexpr F<PortState> port_state{"PortState", bits(260, 4)};
  static constexpr F<PhysicalState> physical_state{"PortPhysicalState", bits(264, 4)};
  static constexpr F<PhysicalState> link_down_default_state{"LinkDownDefaultState", bits(268, 4)};
  static constexpr F<> m_key_protect_bits{"M_KeyProtectBits", bits(272, 2)};
  static constexpr F<> lmc{"LMC", bits(277, 3)};
  static constexpr F<> link_speed_active{"LinkSpeedActive", bits(280, 4), hex};
  static constexpr F<> link_speed_enabled{"LinkSpeedEnabled", bits(284, 4), hex};
  static constexpr F<> neighbor_mtu{"NeighborMTU", bits(288, 4)};
  static constexpr F<> master_sm_sl{"MasterSMSL", bits(292, 4)};
  static constexpr F<> vl_cap{"VLCap", bits(296, 4)};
  static constexpr F<> init_type{"InitType", bits(300, 4)};
  static constexpr F<> vl_high_limit{"VLHighLimit", bits(304, 8)};
  static constexpr F<> vl_arbitration_high_cap{"VLArbitrationHighCap", bits(312, 8)};
  static constexpr F<> vl_arbitration_low_cap{"VLArbitrationLowCap", bits(320, 8)};
  static constexpr F<> init_type_reply{"InitTypeReply", bits(328, 4)};
  static constexpr F<> mtu_cap{"MTUCap", bits(332, 4)};
  static constexpr F<> vl_stall_count{"VLStallCount", bits(336, 3)};
  static constexpr F<> hoq_life{"HOQLife", bits(339, 5)};
  static constexpr F<> operational_vls{"OperationalVLs", bits(344, 4)};
  static constexpr F<bool> partition_enforcement_inbound{"PartitionEnforcementInbound",
                                                         bits(348, 1)};
  static constexpr F<bool> partition_enforcement_outbound{"PartitionEnforcementOutbound",
                                                          bits(349, 1)};
  static constexpr F<bool> filter_raw_inbound{"FilterRawInbound", bits(350, 1)};
  static constexpr F<bool> filter_raw_outbound{"FilterRawOutbound", bits(351, 1)};
  static constexpr F<> m_key_violations{"M_KeyViolations", bits(352, 16)};
  static constexpr F<> p_key_violations{"P_KeyViolations", bits(368, 16)};
  static constexpr F<> q_key_violations{"Q_KeyViolations", bits(384, 16)};
  static constexpr F<> guid_cap{"GUIDCap", bits(400, 8)};
  static constexpr F<bool> client_reregister{"ClientReregister", bits(408, 1)};
  static constexpr F<> multicast_p_key_trap_suppression_enabled{
      "MulticastPKeyTrapSuppressionEnabled", bits(409, 2)};
  static constexpr F<> subnet_timeout{"SubnetTimeOut", bits(411, 5)};
  static constexpr F<> resp_time_value{"RespTimeValue", bits(419, 5)};
  static constexpr F<> local_phy_errors{"LocalPhyErrors", bits(424, 4)};
  static constexpr F<> overrun_errors{"OverrunErrors", bits(428, 4)};
  static constexpr F<> max_credit_hint{"MaxCreditHint", bits(432, 16)};
  static constexpr F<> link_speed_ext_active2{"LinkSpeedExtActive2", bits(449, 2), hex};
  static constexpr F<> link_speed_ext_supported2{"LinkSpeedExtSupported2", bits(451, 2), hex};
  static constexpr F<> link_speed_ext_enabled2{"LinkSpeedExtEnabled2", bits(453, 3), hex};
  static constexpr F<> link_round_trip_latency{"LinkRoundTripLatency", bits(456, 24)};
  static constexpr F<> capability_mask2{"CapabilityMask2", bits(480, 16), hex};
  static constexpr F<> link_speed_ext_active{"LinkSpeedExtActive", bits(496, 4), hex};
  static constexpr F<> link_speed_ext_supported{"LinkSpeedExtSupported", bits(500, 4), hex};
  static constexpr F<> link_speed_ext_enabled{"LinkSpeedExtEnabled", bits(507, 5), hex};
  static constexpr auto fields = field_list(
      m_key, gid_prefix, lid, master_sm_lid, capability_mask, diag_code, m_key_lease_period,
      local_port_num, link_width_enabled, link_width_supported, link_width_active,
      link_speed_supported, port_state, physical_state, link_down_default_state, m_key_protect_bits,
      reserved(274, 3), lmc, link_speed_active, link_speed_enabled, neighbor_mtu, master_sm_sl,
      vl_cap, init_type, vl_high_limit, vl_arbitration_high_cap, vl_arbitration_low_cap,
      init_type_reply, mtu_cap, vl_stall_count, hoq_life, operational_vls,
      partition_enforcement_inbound, partition_enforcement_outbound, filter_raw_inbound,
      filter_raw_outbound, m_key_violations, p_key_violations, q_key_violations, guid_cap,
      client_reregister, multicast_p_key_trap_suppression_enabled, subnet_timeout, reserved(416, 3),
      resp_time_value, local_phy_errors, overrun_errors, max_credit_hint, reserved(448, 1),
      link_speed_ext_active2, link_speed_ext_supported2, link_speed_ext_enabled2,
      link_round_trip_latency, capability_mask2, link_speed_ext_active, link_speed_ext_supported,
      reserved(504, 3), link_speed_ext_enabled);
};
static_assert(fields_tile<PortInfo>());

struct PortInfoExtended : Layout<PortInfoExtended, 64> {
  static constexpr std::string_view name = "PortInfoExtended";
  static constexpr std::uint16_t id = 0x33;

  static constexpr F<> capability_mask{"CapabilityMask", bits(0, 32), hex};
  static constexpr F<> fec_mode_active{"FECModeActive", bits(32, 16)};
  static constexpr F<> fdr_fec_supported{"FDRFECModeSupported", bits(48, 16), hex};
  static constexpr F<> fdr_fec_enabled{"FDRFECModeEnabled", bits(64, 16), hex};
  static constexpr F<> edr_fec_supported{"EDRFECModeSupported", bits(80, 16), hex};
  static constexpr F<> edr_fec_enabled{"EDRFECModeEnabled", bits(96, 16), hex};
  static constexpr F<> hdr_fec_supported{"HDRFECModeSupported", bits(112, 16), hex};
  static constexpr F<> hdr_fec_enabled{"HDRFECModeEnabled", bits(128, 16), hex};
  static constexpr F<> ndr_fec_supported{"NDRFECModeSupported", bits(144, 16), hex};
  static constexpr F<> ndr_fec_enabled{"NDRFECModeEnabled", bits(160, 16), hex};
  static constexpr auto fields =
      field_list(capability_mask, fec_mode_active, fdr_fec_supported, fdr_fec_enabled,
                 edr_fec_supported, edr_fec_enabled, hdr_fec_supported, hdr_fec_enabled,
                 ndr_fec_supported, ndr_fec_enabled, reserved(176, 336));
};
static_assert(fields_tile<PortInfoExtended>());

inline constexpr std::uint32_t mellanox_vendor_id = 0x0002C9;

/// Mellanox's own attribute. Bit 0 of its speeds is FDR10, which PortInfo shows as QDR.
struct MlnxExtPortInfo : Layout<MlnxExtPortInfo, 64> {
  static constexpr std::string_view name = "MlnxExtPortInfo";
  static constexpr std::uint16_t id = 0xFF90;

  static constexpr F<> state_change_enable{"StateChangeEnable", bits(24, 8), hex};
  static constexpr F<> link_speed_supported{"LinkSpeedSupported", bits(56, 8), hex};
  static constexpr F<> link_speed_enabled{"LinkSpeedEnabled", bits(88, 8), hex};
  static constexpr F<> link_speed_active{"LinkSpeedActive", bits(120, 8), hex};
  static constexpr auto fields =
      field_list(reserved(0, 24), state_change_enable, reserved(32, 24), link_speed_supported,
                 reserved(64, 24), link_speed_enabled, reserved(96, 24), link_speed_active,
                 reserved(128, 384));
};
static_assert(fields_tile<MlnxExtPortInfo>());

}  // namespace madloom
