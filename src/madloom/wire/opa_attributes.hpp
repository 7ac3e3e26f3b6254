#pragma once

#include "madloom/wire/node_attributes.hpp"

namespace madloom {

// Omni-Path's forms of attributes. They travel with base and class version 0x80.

struct OpaClassPortInfo : Layout<OpaClassPortInfo, 80> {
  static constexpr std::string_view name = "OpaClassPortInfo";
  static constexpr std::uint16_t id = 0x01;
  static constexpr bool is_omni_path = true;

  static constexpr F<> base_version{"BaseVersion", bits(0, 8)};
  static constexpr F<> class_version{"ClassVersion", bits(8, 8)};
  static constexpr F<> capability_mask{"CapabilityMask", bits(16, 16), hex};
  static constexpr F<> capability_mask2{"CapabilityMask2", bits(32, 27), hex};
  static constexpr F<> resp_time_value{"RespTimeValue", bits(59, 5)};
  static constexpr F<Gid> redirect_gid{"RedirectGID", bits(64, 128)};
  static constexpr F<> redirect_tc{"RedirectTC", bits(192, 8)};
  static constexpr F<> redirect_fl{"RedirectFL", bits(204, 20)};
  static constexpr F<Lid> redirect_lid{"RedirectLID", bits(224, 32)};
  static constexpr F<> redirect_sl{"RedirectSL", bits(256, 5)};
  static constexpr F<> redirect_qp{"RedirectQP", bits(264, 24)};
  static constexpr F<> redirect_q_key{"RedirectQ_Key", bits(288, 32), hex};
  static constexpr F<Gid> trap_gid{"TrapGID", bits(320, 128)};
  static constexpr F<> trap_tc{"TrapTC", bits(448, 8)};
  static constexpr F<> trap_fl{"TrapFL", bits(460, 20)};
  static constexpr F<Lid> trap_lid{"TrapLID", bits(480, 32)};
  static constexpr F<> trap_hl{"TrapHL", bits(512, 8)};
  static constexpr F<> trap_qp{"TrapQP", bits(520, 24)};
  static constexpr F<> trap_q_key{"TrapQ_Key", bits(544, 32), hex};
  static constexpr F<PKey> trap_p_key{"TrapP_Key", bits(576, 16)};
  static constexpr F<PKey> redirect_p_key{"RedirectP_Key", bits(592, 16)};
  static constexpr F<> trap_sl{"TrapSL", bits(608, 5)};
  static constexpr auto fields = field_list(
      base_version, class_version, capability_mask, capability_mask2, resp_time_value, redirect_gid,
      redirect_tc, reserved(200, 4), redirect_fl, redirect_lid, redirect_sl, reserved(261, 3),
      redirect_qp, redirect_q_key, trap_gid, trap_tc, reserved(456, 4), trap_fl, trap_lid, trap_hl,
      trap_qp, trap_q_key, trap_p_key, redirect_p_key, trap_sl, reserved(613, 27));
};
static_assert(fields_tile<OpaClassPortInfo>());

struct OpaNodeInfo : Layout<OpaNodeInfo, 44> {
  static constexpr std::string_view name = "OpaNodeInfo";
  static constexpr std::uint16_t id = 0x11;
  static constexpr bool is_omni_path = true;

  static constexpr F<> base_version{"BaseVersion", bits(0, 8)};
  static constexpr F<> class_version{"ClassVersion", bits(8, 8)};
  static constexpr F<NodeType> node_type{"NodeType", bits(16, 8)};
  static constexpr F<> num_ports{"NumPorts", bits(24, 8)};
  static constexpr F<Guid> system_image_guid{"SystemImageGUID", bits(64, 64)};
  static constexpr F<Guid> node_guid{"NodeGUID", bits(128, 64)};
  static constexpr F<Guid> port_guid{"PortGUID", bits(192, 64)};
  static constexpr F<> partition_cap{"PartitionCap", bits(256, 16)};
  static constexpr F<> device_id{"DeviceID", bits(272, 16), hex};
  static constexpr F<> revision{"Revision", bits(288, 32), hex};
  static constexpr F<> local_port_num{"LocalPortNum", bits(320, 8)};
  static constexpr F<> vendor_id{"VendorID", bits(328, 24), hex};
  static constexpr auto fields = field_list(
      base_version, class_version, node_type, num_ports, reserved(32, 32), system_image_guid,
      node_guid, port_guid, partition_cap, device_id, revision, local_port_num, vendor_id);
};
static_assert(fields_tile<OpaNodeInfo>());

struct OpaNodeRecord : Layout<OpaNodeRecord, 116> {
  static constexpr std::string_view name = "OpaNodeRecord";
  static constexpr std::uint16_t id = 0x11;
  static constexpr bool is_omni_path = true;

  static constexpr F<Lid> lid{"LID", bits(0, 32), component(0)};
  static constexpr Nested<OpaNodeInfo> node_info{8, component(2)};
  static constexpr F<std::string_view> node_description{"NodeDescription", bits(416, 512),
                                                        component(15)};
  static constexpr auto fields = field_list(lid, reserved(32, 32), node_info, node_description);

  static constexpr auto part(const OpaNodeInfo*) { return node_info; }
};
static_assert(fields_tile<OpaNodeRecord>());

}  // namespace madloom
