#pragma once

#include "madloom/wire/node_attributes.hpp"

namespace madloom {

/// How the SA compares the MTU, Rate or PacketLifeTime of a query.
enum class Selector : std::uint8_t { greater_than = 0, less_than = 1, exactly = 2, best = 3 };

struct PathRecord : Layout<PathRecord, 64> {
  static constexpr std::string_view name = "PathRecord";
  static constexpr std::uint16_t id = 0x35;

  static constexpr F<std::uint64_t> service_id{"ServiceID", bits(0, 64), components(0, 2), hex};
  static constexpr F<Gid> dgid{"DGID", bits(64, 128), component(2)};
  static constexpr F<Gid> sgid{"SGID", bits(192, 128), component(3)};
  static constexpr F<Lid> dlid{"DLID", bits(320, 16), component(4)};
  static constexpr F<Lid> slid{"SLID", bits(336, 16), component(5)};
  static constexpr F<bool> raw_traffic{"RawTraffic", bits(352, 1), component(6)};
  static constexpr F<> flow_label{"FlowLabel", bits(356, 20), component(8)};
  static constexpr F<> hop_limit{"HopLimit", bits(376, 8), component(9)};
  static constexpr F<> traffic_class{"TClass", bits(384, 8), component(10)};
  static constexpr F<bool> reversible{"Reversible", bits(392, 1), component(11)};
  static constexpr F<> numb_path{"NumbPath", bits(393, 7), component(12)};
  static constexpr F<PKey> p_key{"P_Key", bits(400, 16), component(13)};
  static constexpr F<> qos_class{"QoSClass", bits(416, 12), component(14)};
  static constexpr F<> sl{"SL", bits(428, 4), component(15)};
  static constexpr F<Selector> mtu_selector{"MTUSelector", bits(432, 2), component(16)};
  static constexpr F<> mtu{"MTU", bits(434, 6), component(17)};
  static constexpr F<Selector> rate_selector{"RateSelector", bits(440, 2), component(18)};
  static constexpr F<> rate{"Rate", bits(442, 6), component(19)};
  static constexpr F<Selector> packet_life_time_selector{"PacketLifeTimeSelector", bits(448, 2),
                                                         component(20)};
  static constexpr F<> packet_life_time{"PacketLifeTime", bits(450, 6), component(21)};
  static constexpr F<> preference{"Preference", bits(456, 8), component(22)};
  static constexpr auto fields = field_list(
      service_id, dgid, sgid, dlid, slid, raw_traffic, reserved(353, 3), flow_label, hop_limit,
      traffic_class, reversible, numb_path, p_key, qos_class, sl, mtu_selector, mtu, rate_selector,
      rate, packet_life_time_selector, packet_life_time, preference, reserved(464, 48));
};
static_assert(fields_tile<PathRecord>());

/// The source GIDs follow it, and then the destination GIDs. The answer is a table of PathRecords.
struct MultiPathRecord : Layout<MultiPathRecord, 24> {
  static constexpr std::string_view name = "MultiPathRecord";
  static constexpr std::uint16_t id = 0x3A;

  static constexpr F<bool> raw_traffic{"RawTraffic", bits(0, 1), component(0)};
  static constexpr F<> flow_label{"FlowLabel", bits(4, 20), component(2)};
  static constexpr F<> hop_limit{"HopLimit", bits(24, 8), component(3)};
  static constexpr F<> traffic_class{"TClass", bits(32, 8), component(4)};
  static constexpr F<bool> reversible{"Reversible", bits(40, 1), component(5)};
  static constexpr F<> numb_path{"NumbPath", bits(41, 7), component(6)};
  static constexpr F<PKey> p_key{"P_Key", bits(48, 16), component(7)};
  static constexpr F<> qos_class{"QoSClass", bits(64, 12), component(8)};
  static constexpr F<> sl{"SL", bits(76, 4), component(9)};
  static constexpr F<Selector> mtu_selector{"MTUSelector", bits(80, 2), component(10)};
  static constexpr F<> mtu{"MTU", bits(82, 6), component(11)};
  static constexpr F<Selector> rate_selector{"RateSelector", bits(88, 2), component(12)};
  static constexpr F<> rate{"Rate", bits(90, 6), component(13)};
  static constexpr F<Selector> packet_life_time_selector{"PacketLifeTimeSelector", bits(96, 2),
                                                         component(14)};
  static constexpr F<> packet_life_time{"PacketLifeTime", bits(98, 6), component(15)};
  static constexpr F<> service_id_high{"ServiceID8MSB", bits(104, 8), component(16), hex};
  static constexpr F<> independence_selector{"IndependenceSelector", bits(112, 2), component(17)};
  static constexpr F<> sgid_count{"SGIDCount", bits(120, 8), component(19)};
  static constexpr F<> dgid_count{"DGIDCount", bits(128, 8), component(20)};
  static constexpr F<std::uint64_t> service_id_low{"ServiceID56LSB", bits(136, 56), component(21),
                                                   hex};
  static constexpr auto fields =
      field_list(raw_traffic, reserved(1, 3), flow_label, hop_limit, traffic_class, reversible,
                 numb_path, p_key, qos_class, sl, mtu_selector, mtu, rate_selector, rate,
                 packet_life_time_selector, packet_life_time, service_id_high,
                 independence_selector, reserved(114, 6), sgid_count, dgid_count, service_id_low);
};
static_assert(fields_tile<MultiPathRecord>());

/// One node of a path, in the answer to GetTraceTable.
struct TraceRecord : Layout<TraceRecord, 46> {
  static constexpr std::string_view name = "TraceRecord";
  static constexpr std::uint16_t id = 0x39;

  static constexpr F<std::uint64_t> gid_prefix{"GIDPrefix", bits(0, 64), component(0), hex};
  static constexpr F<> id_generation{"IDGeneration", bits(64, 16), component(1)};
  static constexpr F<NodeType> node_type{"NodeType", bits(88, 8), component(3)};
  static constexpr F<std::uint64_t> node_id{"NodeID", bits(96, 64), component(4), hex};
  static constexpr F<std::uint64_t> chassis_id{"ChassisID", bits(160, 64), component(5), hex};
  static constexpr F<std::uint64_t> entry_port_id{"EntryPortID", bits(224, 64), component(6), hex};
  static constexpr F<std::uint64_t> exit_port_id{"ExitPortID", bits(288, 64), component(7), hex};
  static constexpr F<> entry_port{"EntryPort", bits(352, 8), component(8)};
  static constexpr F<> exit_port{"ExitPort", bits(360, 8), component(9)};
  static constexpr auto fields =
      field_list(gid_prefix, id_generation, reserved(80, 8), node_type, node_id, chassis_id,
                 entry_port_id, exit_port_id, entry_port, exit_port);
};
static_assert(fields_tile<TraceRecord>());

}  // namespace madloom
