#pragma once

#include "madloom/wire/layout.hpp"

namespace madloom {

/// The modifier is the block number.
struct GuidInfo : Layout<GuidInfo, 64> {
  static constexpr std::string_view name = "GUIDInfo";
  static constexpr std::uint16_t id = 0x14;

  static constexpr Array<Guid> guids{"GUID", bits(0, 64), 8};
  static constexpr auto fields = field_list(guids);
};
static_assert(fields_tile<GuidInfo>());

/// The modifier's low half is the block number. On a switch, its high half is the port.
struct PKeyTable : Layout<PKeyTable, 64> {
  static constexpr std::string_view name = "P_KeyTable";
  static constexpr std::uint16_t id = 0x16;

  static constexpr Array<PKey> keys{"P_Key", bits(0, 16), 32};
  static constexpr auto fields = field_list(keys);
};
static_assert(fields_tile<PKeyTable>());

/// On a switch, the modifier's low byte is the output port and the next the input port.
struct SlToVlTable : Layout<SlToVlTable, 8> {
  static constexpr std::string_view name = "SLtoVLMappingTable";
  static constexpr std::uint16_t id = 0x17;

  static constexpr Array<> lanes{"VL", bits(0, 4), 16};
  static constexpr auto fields = field_list(lanes);
};
static_assert(fields_tile<SlToVlTable>());

/// Each entry is a VL in the high byte and its weight in the low one. The modifier's low byte is
/// the port, and its high half the block: 1 and 2 are low priority, 3 and 4 high.
struct VlArbitrationTable : Layout<VlArbitrationTable, 64> {
  static constexpr std::string_view name = "VLArbitrationTable";
  static constexpr std::uint16_t id = 0x18;

  static constexpr Array<> entries{"Entry", bits(0, 16), 32, hex};
  static constexpr auto fields = field_list(entries);
};
static_assert(fields_tile<VlArbitrationTable>());

/// The modifier is the block number.
struct LinearForwardingTable : Layout<LinearForwardingTable, 64> {
  static constexpr std::string_view name = "LinearForwardingTable";
  static constexpr std::uint16_t id = 0x19;

  static constexpr Array<> ports{"Port", bits(0, 8), 64};
  static constexpr auto fields = field_list(ports);

  static constexpr std::uint8_t no_route = 0xFF;
};
static_assert(fields_tile<LinearForwardingTable>());

/// The modifier's low nine bits are the block number, and its top four choose the group of 16
/// ports.
struct MulticastForwardingTable : Layout<MulticastForwardingTable, 64> {
  static constexpr std::string_view name = "MulticastForwardingTable";
  static constexpr std::uint16_t id = 0x1B;

  static constexpr Array<> port_masks{"PortMask", bits(0, 16), 32, hex};
  static constexpr auto fields = field_list(port_masks);
};
static_assert(fields_tile<MulticastForwardingTable>());

}  // namespace madloom
