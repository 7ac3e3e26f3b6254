#pragma once

#include "madloom/wire/layout.hpp"

namespace madloom {

enum class NodeType : std::uint8_t { adapter = 1, switch_node = 2, router = 3 };

struct NodeDescription : Layout<NodeDescription, 64> {
  static constexpr std::string_view name = "NodeDescription";
  static constexpr std::uint16_t id = 0x10;

  static constexpr F<std::string_view> text{"NodeString", bits(0, 512)};
  static constexpr auto fields = field_list(text);
};
static_assert(fields_tile<NodeDescription>());

struct NodeInfo : Layout<NodeInfo, 40> {
  static constexpr std::string_view name = "NodeInfo";
  static constexpr std::uint16_t id = 0x11;

  static constexpr F<> base_version{"BaseVersion", bits(0, 8)};
  static constexpr F<> class_version{"ClassVersion", bits(8, 8)};
  static constexpr F<NodeType> node_type{"NodeType", bits(16, 8)};
  static constexpr F<> num_ports{"NumPorts", bits(24, 8)};
  static constexpr F<Guid> system_image_guid{"SystemImageGUID", bits(32, 64)};
  static constexpr F<Guid> node_guid{"NodeGUID", bits(96, 64)};
  static constexpr F<Guid> port_guid{"PortGUID", bits(160, 64)};
  static constexpr F<> partition_cap{"PartitionCap", bits(224, 16)};
  static constexpr F<> device_id{"DeviceID", bits(240, 16), hex};
  static constexpr F<> revision{"Revision", bits(256, 32), hex};
  static constexpr F<> local_port_num{"LocalPortNum", bits(288, 8)};
  static constexpr F<> vendor_id{"VendorID", bits(296, 24), hex};
  static constexpr auto fields =
      field_list(base_version, class_version, node_type, num_ports, system_image_guid, node_guid,
                 port_guid, partition_cap, device_id, revision, local_port_num, vendor_id);
};
static_assert(fields_tile<NodeInfo>());

struct SwitchInfo : Layout<SwitchInfo, 20> {
  static constexpr std::string_view name = "SwitchInfo";
  static constexpr std::uint16_t id = 0x12;

  static constexpr F<> linear_fdb_cap{"LinearFDBCap", bits(0, 16)};
  static constexpr F<> random_fdb_cap{"RandomFDBCap", bits(16, 16)};
  static constexpr F<> multicast_fdb_cap{"MulticastFDBCap", bits(32, 16)};
  static constexpr F<Lid> linear_fdb_top{"LinearFDBTop", bits(48, 16)};
  static constexpr F<> default_port{"DefaultPort", bits(64, 8)};
  static constexpr F<> default_multicast_primary_port{"DefaultMulticastPrimaryPort", bits(72, 8)};
  static constexpr F<> default_multicast_not_primary_port{"DefaultMulticastNotPrimaryPort",
                                                          bits(80, 8)};
  static constexpr F<> life_time_value{"LifeTimeValue", bits(88, 5)};
  static constexpr F<bool> port_state_change{"PortStateChange", bits(93, 1)};
  static constexpr F<> optimized_sl_to_vl_programming{"OptimizedSLtoVLMappingProgramming",
                                                      bits(94, 2)};
  static constexpr F<> lids_per_port{"LIDsPerPort", bits(96, 16)};
  static constexpr F<> partition_enforcement_cap{"PartitionEnforcementCap", bits(112, 16)};
  static constexpr F<bool> inbound_enforcement_cap{"InboundEnforcementCap", bits(128, 1)};
  static constexpr F<bool> outbound_enforcement_cap{"OutboundEnforcementCap", bits(129, 1)};
  static constexpr F<bool> filter_raw_inbound_cap{"FilterRawInboundCap", bits(130, 1)};
  static constexpr F<bool> filter_raw_outbound_cap{"FilterRawOutboundCap", bits(131, 1)};
  static constexpr F<bool> enhanced_port0{"EnhancedPort0", bits(132, 1)};
  static constexpr F<Lid> multicast_fdb_top{"MulticastFDBTop", bits(144, 16)};
  static constexpr auto fields = field_list(
      linear_fdb_cap, random_fdb_cap, multicast_fdb_cap, linear_fdb_top, default_port,
      default_multicast_primary_port, default_multicast_not_primary_port, life_time_value,
      port_state_change, optimized_sl_to_vl_programming, lids_per_port, partition_enforcement_cap,
      inbound_enforcement_cap, outbound_enforcement_cap, filter_raw_inbound_cap,
      filter_raw_outbound_cap, enhanced_port0, reserved(133, 11), multicast_fdb_top);
};
static_assert(fields_tile<SwitchInfo>());

enum class SmState : std::uint8_t { not_active = 0, discovering = 1, standby = 2, master = 3 };

struct SmInfo : Layout<SmInfo, 21> {
  static constexpr std::string_view name = "SMInfo";
  static constexpr std::uint16_t id = 0x20;

  static constexpr F<Guid> guid{"GUID", bits(0, 64)};
  static constexpr F<std::uint64_t> sm_key{"SM_Key", bits(64, 64), hex};
  static constexpr F<> act_count{"ActCount", bits(128, 32)};
  static constexpr F<> priority{"Priority", bits(160, 4)};
  static constexpr F<SmState> sm_state{"SMState", bits(164, 4)};
  static constexpr auto fields = field_list(guid, sm_key, act_count, priority, sm_state);
};
static_assert(fields_tile<SmInfo>());

struct LedInfo : Layout<LedInfo, 4> {
  static constexpr std::string_view name = "LEDInfo";
  static constexpr std::uint16_t id = 0x31;

  static constexpr F<bool> led_mask{"LedMask", bits(0, 1)};
  static constexpr auto fields = field_list(led_mask, reserved(1, 31));
};
static_assert(fields_tile<LedInfo>());

}  // namespace madloom
