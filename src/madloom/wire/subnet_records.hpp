#pragma once

#include "madloom/wire/node_attributes.hpp"
#include "madloom/wire/port_info.hpp"
#include "madloom/wire/table_attributes.hpp"

namespace madloom {

// The SA's records of what the subnet manager found and set.

/// There is one for each port that has a LID.
struct NodeRecord : Layout<NodeRecord, 108> {
  static constexpr std::string_view name = "NodeRecord";
  static constexpr std::uint16_t id = 0x11;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr Nested<NodeInfo> node_info{4, component(2)};
  static constexpr F<std::string_view> node_description{"NodeDescription", bits(352, 512),
                                                        component(14)};
  static constexpr auto fields = field_list(lid, reserved(16, 16), node_info, node_description);

  static constexpr auto part(const NodeInfo*) { return node_info; }
};
static_assert(fields_tile<NodeRecord>());

struct PortInfoRecord : Layout<PortInfoRecord, 68> {
  static constexpr std::string_view name = "PortInfoRecord";
  static constexpr std::uint16_t id = 0x12;

  static constexpr F<Lid> endport_lid{"EndportLID", bits(0, 16), component(0)};
  static constexpr F<> port_num{"PortNum", bits(16, 8), component(1)};
  static constexpr F<> options{"Options", bits(24, 8), component(2), hex};
  static constexpr Nested<PortInfo> port_info{4, component(3), bits(448, 8)};
  static constexpr auto fields = field_list(endport_lid, port_num, options, port_info);

  static constexpr auto part(const PortInfo*) { return port_info; }
};
static_assert(fields_tile<PortInfoRecord>());

struct SlToVlRecord : Layout<SlToVlRecord, 16> {
  static constexpr std::string_view name = "SLtoVLMappingTableRecord";
  static constexpr std::uint16_t id = 0x13;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr F<> input_port_num{"InputPortNum", bits(16, 8), component(1)};
  static constexpr F<> output_port_num{"OutputPortNum", bits(24, 8), component(2)};
  static constexpr Nested<SlToVlTable> table{8};
  static constexpr auto fields =
      field_list(lid, input_port_num, output_port_num, reserved(32, 32), table);

  static constexpr auto part(const SlToVlTable*) { return table; }
};
static_assert(fields_tile<SlToVlRecord>());

struct SwitchInfoRecord : Layout<SwitchInfoRecord, 24> {
  static constexpr std::string_view name = "SwitchInfoRecord";
  static constexpr std::uint16_t id = 0x14;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr Nested<SwitchInfo> switch_info{4, component(2)};
  static constexpr auto fields = field_list(lid, reserved(16, 16), switch_info);

  static constexpr auto part(const SwitchInfo*) { return switch_info; }
};
static_assert(fields_tile<SwitchInfoRecord>());

struct LinearForwardingRecord : Layout<LinearForwardingRecord, 72> {
  static constexpr std::string_view name = "LinearForwardingTableRecord";
  static constexpr std::uint16_t id = 0x15;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr F<> block_num{"BlockNum", bits(16, 16), component(1)};
  static constexpr Nested<LinearForwardingTable> table{8};
  static constexpr auto fields = field_list(lid, block_num, reserved(32, 32), table);

  static constexpr auto part(const LinearForwardingTable*) { return table; }
};
static_assert(fields_tile<LinearForwardingRecord>());

struct RandomForwardingRecord : Layout<RandomForwardingRecord, 72> {
  static constexpr std::string_view name = "RandomForwardingTableRecord";
  static constexpr std::uint16_t id = 0x16;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr F<> block_num{"BlockNum", bits(16, 16), component(1)};
  static constexpr Array<> entries{"Entry", bits(64, 32), 16, hex};
  static constexpr auto fields = field_list(lid, block_num, reserved(32, 32), entries);
};
static_assert(fields_tile<RandomForwardingRecord>());

struct MulticastForwardingRecord : Layout<MulticastForwardingRecord, 72> {
  static constexpr std::string_view name = "MulticastForwardingTableRecord";
  static constexpr std::uint16_t id = 0x17;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr F<> position{"Position", bits(16, 4), component(1)};
  static constexpr F<> block_num{"BlockNum", bits(23, 9), component(3)};
  static constexpr Nested<MulticastForwardingTable> table{8};
  static constexpr auto fields =
      field_list(lid, position, reserved(20, 3), block_num, reserved(32, 32), table);

  static constexpr auto part(const MulticastForwardingTable*) { return table; }
};
static_assert(fields_tile<MulticastForwardingRecord>());

struct SmInfoRecord : Layout<SmInfoRecord, 25> {
  static constexpr std::string_view name = "SMInfoRecord";
  static constexpr std::uint16_t id = 0x18;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr Nested<SmInfo> sm_info{4, component(2)};
  static constexpr auto fields = field_list(lid, reserved(16, 16), sm_info);

  static constexpr auto part(const SmInfo*) { return sm_info; }
};
static_assert(fields_tile<SmInfoRecord>());

struct LinkRecord : Layout<LinkRecord, 6> {
  static constexpr std::string_view name = "LinkRecord";
  static constexpr std::uint16_t id = 0x20;

  static constexpr F<Lid> from_lid{"FromLID", bits(0, 16), component(0)};
  static constexpr F<> from_port{"FromPort", bits(16, 8), component(1)};
  static constexpr F<> to_port{"ToPort", bits(24, 8), component(2)};
  static constexpr F<Lid> to_lid{"ToLID", bits(32, 16), component(3)};
  static constexpr auto fields = field_list(from_lid, from_port, to_port, to_lid);
};
static_assert(fields_tile<LinkRecord>());

struct GuidInfoRecord : Layout<GuidInfoRecord, 72> {
  static constexpr std::string_view name = "GUIDInfoRecord";
  static constexpr std::uint16_t id = 0x30;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr F<> block_num{"BlockNum", bits(16, 8), component(1)};
  static constexpr Nested<GuidInfo> guid_info{8, component(4)};
  static constexpr auto fields =
      field_list(lid, block_num, reserved(24, 8), reserved(32, 32), guid_info);

  static constexpr auto part(const GuidInfo*) { return guid_info; }
};
static_assert(fields_tile<GuidInfoRecord>());

struct PKeyTableRecord : Layout<PKeyTableRecord, 72> {
  static constexpr std::string_view name = "P_KeyTableRecord";
  static constexpr std::uint16_t id = 0x33;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr F<> block_num{"BlockNum", bits(16, 16), component(1)};
  static constexpr F<> port_num{"PortNum", bits(32, 8), component(2)};
  static constexpr Nested<PKeyTable> table{8};
  static constexpr auto fields = field_list(lid, block_num, port_num, reserved(40, 24), table);

  static constexpr auto part(const PKeyTable*) { return table; }
};
static_assert(fields_tile<PKeyTableRecord>());

struct VlArbitrationRecord : Layout<VlArbitrationRecord, 72> {
  static constexpr std::string_view name = "VLArbitrationTableRecord";
  static constexpr std::uint16_t id = 0x36;

  static constexpr F<Lid> lid{"LID", bits(0, 16), component(0)};
  static constexpr F<> output_port_num{"OutputPortNum", bits(16, 8), component(1)};
  static constexpr F<> block_num{"BlockNum", bits(24, 8), component(2)};
  static constexpr Nested<VlArbitrationTable> table{8};
  static constexpr auto fields =
      field_list(lid, output_port_num, block_num, reserved(32, 32), table);

  static constexpr auto part(const VlArbitrationTable*) { return table; }
};
static_assert(fields_tile<VlArbitrationRecord>());

}  // namespace madloom
