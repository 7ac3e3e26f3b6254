#pragma once

#include "madloom/wire/path_records.hpp"

namespace madloom {

// The records that clients themselves add to the SA and delete from it.

struct ServiceRecord : Layout<ServiceRecord, 176> {
  static constexpr std::string_view name = "ServiceRecord";
  static constexpr std::uint16_t id = 0x31;

  static constexpr F<std::uint64_t> service_id{"ServiceID", bits(0, 64), component(0), hex};
  static constexpr F<Gid> service_gid{"ServiceGID", bits(64, 128), component(1)};
  static constexpr F<PKey> service_p_key{"ServiceP_Key", bits(192, 16), component(2)};
  static constexpr F<> service_lease{"ServiceLease", bits(224, 32), component(4)};
  static constexpr F<Bytes> service_key{"ServiceKey", bits(256, 128), component(5)};
  static constexpr F<std::string_view> service_name{"ServiceName", bits(384, 512), component(6)};
  static constexpr Array<> service_data8{"ServiceData8", bits(896, 8), 16, components(7, 16)};
  static constexpr Array<> service_data16{"ServiceData16", bits(1024, 16), 8, components(23, 8)};
  static constexpr Array<> service_data32{"ServiceData32", bits(1152, 32), 4, components(31, 4)};
  static constexpr Array<std::uint64_t> service_data64{"ServiceData64", bits(1280, 64), 2,
                                                       components(35, 2), hex};
  static constexpr auto fields = field_list(
      service_id, service_gid, service_p_key, reserved(208, 16), service_lease, service_key,
      service_name, service_data8, service_data16, service_data32, service_data64);
};
static_assert(fields_tile<ServiceRecord>());

struct ServiceAssociationRecord : Layout<ServiceAssociationRecord, 80> {
  static constexpr std::string_view name = "ServiceAssociationRecord";
  static constexpr std::uint16_t id = 0x3B;

  static constexpr F<Bytes> service_key{"ServiceKey", bits(0, 128), component(0)};
  static constexpr F<std::string_view> service_name{"ServiceName", bits(128, 512), component(1)};
  static constexpr auto fields = field_list(service_key, service_name);
};
static_assert(fields_tile<ServiceAssociationRecord>());

struct McMemberRecord : Layout<McMemberRecord, 52> {
  static constexpr std::string_view name = "MCMemberRecord";
  static constexpr std::uint16_t id = 0x38;

  static constexpr F<Gid> mgid{"MGID", bits(0, 128), component(0)};
  static constexpr F<Gid> port_gid{"PortGID", bits(128, 128), component(1)};
  static constexpr F<> q_key{"Q_Key", bits(256, 32), component(2), hex};
  static constexpr F<Lid> mlid{"MLID", bits(288, 16), component(3), hex};
  static constexpr F<Selector> mtu_selector{"MTUSelector", bits(304, 2), component(4)};
  static constexpr F<> mtu{"MTU", bits(306, 6), component(5)};
  static constexpr F<> traffic_class{"TClass", bits(312, 8), component(6)};
  static constexpr F<PKey> p_key{"P_Key", bits(320, 16), component(7)};
  static constexpr F<Selector> rate_selector{"RateSelector", bits(336, 2), component(8)};
  static constexpr F<> rate{"Rate", bits(338, 6), component(9)};
  static constexpr F<Selector> packet_life_time_selector{"PacketLifeTimeSelector", bits(344, 2),
                                                         component(10)};
  static constexpr F<> packet_life_time{"PacketLifeTime", bits(346, 6), component(11)};
  static constexpr F<> sl{"SL", bits(352, 4), component(12)};
  static constexpr F<> flow_label{"FlowLabel", bits(356, 20), component(13)};
  static constexpr F<> hop_limit{"HopLimit", bits(376, 8), component(14)};
  static constexpr F<> scope{"Scope", bits(384, 4), component(15)};
  static constexpr F<> join_state{"JoinState", bits(388, 4), component(16), hex};
  static constexpr F<bool> proxy_join{"ProxyJoin", bits(392, 1), component(17)};
  static constexpr auto fields =
      field_list(mgid, port_gid, q_key, mlid, mtu_selector, mtu, traffic_class, p_key,
                 rate_selector, rate, packet_life_time_selector, packet_life_time, sl, flow_label,
                 hop_limit, scope, join_state, proxy_join, reserved(393, 23));
};
static_assert(fields_tile<McMemberRecord>());

}  // namespace madloom
