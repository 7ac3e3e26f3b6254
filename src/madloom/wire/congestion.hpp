#pragma once

#include "madloom/wire/layout.hpp"

namespace madloom {

inline constexpr unsigned congestion_class_version = 2;

/// The start of a congestion control MAD. CongestionLog follows at once; the others start at
/// byte 64.
struct CongestionHeader : Layout<CongestionHeader, 32> {
  static constexpr F<std::uint64_t> key{"CC_Key", bits(192, 64), hex};
  static constexpr auto fields = field_list(reserved(0, 192), key);
};
static_assert(fields_tile<CongestionHeader>());

struct CongestionInfo : Layout<CongestionInfo, 4> {
  static constexpr std::string_view name = "CongestionInfo";
  static constexpr std::uint16_t id = 0x11;

  static constexpr F<> flags{"CongestionInfo", bits(0, 16), hex};
  static constexpr F<> control_table_cap{"ControlTableCap", bits(16, 8)};
  static constexpr auto fields = field_list(flags, control_table_cap, reserved(24, 8));
};
static_assert(fields_tile<CongestionInfo>());

struct CongestionKeyInfo : Layout<CongestionKeyInfo, 16> {
  static constexpr std::string_view name = "CongestionKeyInfo";
  static constexpr std::uint16_t id = 0x12;

  static constexpr F<std::uint64_t> key{"CC_Key", bits(0, 64), hex};
  static constexpr F<bool> protect{"CC_KeyProtectBit", bits(64, 1)};
  static constexpr F<> lease_period{"CC_KeyLeasePeriod", bits(80, 16)};
  static constexpr F<> violations{"CC_KeyViolations", bits(96, 16)};
  static constexpr auto fields =
      field_list(key, protect, reserved(65, 15), lease_period, violations, reserved(112, 16));
};
static_assert(fields_tile<CongestionKeyInfo>());

/// Up to the events. A switch's log (type 1) and an adapter's (type 2) keep the time in different
/// places.
struct CongestionLog : Layout<CongestionLog, 224> {
  static constexpr std::string_view name = "CongestionLog";
  static constexpr std::uint16_t id = 0x13;

  static constexpr F<> log_type{"LogType", bits(0, 8)};
  static constexpr F<> congestion_flags{"CongestionFlags", bits(8, 8), hex};
  static constexpr F<> event_counter{"EventCounter", bits(16, 16)};
  static constexpr F<> switch_time_stamp{"TimeStampOfSwitch", bits(32, 32)};
  static constexpr F<> adapter_time_stamp{"TimeStampOfAdapter", bits(64, 32)};
  static constexpr auto fields =
      field_list(log_type, congestion_flags, event_counter, switch_time_stamp, adapter_time_stamp,
                 reserved(96, 1696));
};
static_assert(fields_tile<CongestionLog>());

struct SwitchCongestionSetting : Layout<SwitchCongestionSetting, 76> {
  static constexpr std::string_view name = "SwitchCongestionSetting";
  static constexpr std::uint16_t id = 0x14;

  static constexpr F<> control_map{"Control_Map", bits(0, 32), hex};
  static constexpr F<Bytes> victim_mask{"Victim_Mask", bits(32, 256)};
  static constexpr F<Bytes> credit_mask{"Credit_Mask", bits(288, 256)};
  static constexpr F<> threshold{"Threshold", bits(544, 4)};
  static constexpr F<> packet_size{"Packet_Size", bits(552, 8)};
  static constexpr F<> cs_threshold{"CS_Threshold", bits(560, 4)};
  static constexpr F<> cs_return_delay{"CS_ReturnDelay", bits(576, 16), hex};
  static constexpr F<> marking_rate{"Marking_Rate", bits(592, 16)};
  static constexpr auto fields =
      field_list(control_map, victim_mask, credit_mask, threshold, reserved(548, 4), packet_size,
                 cs_threshold, reserved(564, 12), cs_return_delay, marking_rate);
};
static_assert(fields_tile<SwitchCongestionSetting>());

/// The modifier is the block of 32 ports.
struct SwitchPortCongestionSetting : Layout<SwitchPortCongestionSetting, 128> {
  static constexpr std::string_view name = "SwitchPortCongestionSetting";
  static constexpr std::uint16_t id = 0x15;

  static constexpr Array<> elements{"Element", bits(0, 32), 32, hex};
  static constexpr auto fields = field_list(elements);

  static constexpr std::uint32_t valid_bit = 1U << 31;
};
static_assert(fields_tile<SwitchPortCongestionSetting>());

/// Bit N of the control map says that a Set changes the entry of SL N.
struct CaCongestionSetting : Layout<CaCongestionSetting, 132> {
  static constexpr std::string_view name = "CACongestionSetting";
  static constexpr std::uint16_t id = 0x16;

  static constexpr F<> port_control{"Port_Control", bits(0, 16), hex};
  static constexpr F<> control_map{"Control_Map", bits(16, 16), hex};
  static constexpr Array<std::uint64_t> entries{"Entry", bits(32, 64), 16, hex};
  static constexpr auto fields = field_list(port_control, control_map, entries);
};
static_assert(fields_tile<CaCongestionSetting>());

/// The modifier is the block number.
struct CongestionControlTable : Layout<CongestionControlTable, 132> {
  static constexpr std::string_view name = "CongestionControlTable";
  static constexpr std::uint16_t id = 0x17;

  static constexpr F<> limit{"CCTI_Limit", bits(0, 16)};
  static constexpr Array<> entries{"Entry", bits(32, 16), 64, hex};
  static constexpr auto fields = field_list(limit, reserved(16, 16), entries);
};
static_assert(fields_tile<CongestionControlTable>());

/// In units of 1.024 microseconds.
struct CongestionTimeStamp : Layout<CongestionTimeStamp, 4> {
  static constexpr std::string_view name = "TimeStamp";
  static constexpr std::uint16_t id = 0x18;

  static constexpr F<> time_stamp{"TimeStamp", bits(0, 32)};
  static constexpr auto fields = field_list(time_stamp);
};
static_assert(fields_tile<CongestionTimeStamp>());

}  // namespace madloom
