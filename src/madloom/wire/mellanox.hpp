#pragma once

#include "madloom/wire/mad.hpp"

namespace madloom {

/// Mellanox's class in vendor range 1.
inline constexpr MgmtClass mellanox_class{0x0A};

struct MlnxGeneralInfo : Layout<MlnxGeneralInfo, 136> {
  static constexpr std::string_view name = "GeneralInfo";
  static constexpr std::uint16_t id = 0x17;

  static constexpr F<> hw_revision{"HWRevision", bits(64, 16), hex};
  static constexpr F<> device_id{"DeviceID", bits(80, 16), hex};
  static constexpr F<> uptime{"Uptime", bits(288, 32)};
  static constexpr F<> fw_major{"FWMajor", bits(328, 8)};
  static constexpr F<> fw_minor{"FWMinor", bits(336, 8)};
  static constexpr F<> fw_sub_minor{"FWSubMinor", bits(344, 8)};
  static constexpr F<> build_id{"BuildID", bits(352, 32), hex};
  static constexpr F<std::string_view> psid{"PSID", bits(448, 128)};
  static constexpr auto fields = field_list(
      reserved(0, 64), hw_revision, device_id, reserved(96, 192), uptime, reserved(320, 8),
      fw_major, fw_minor, fw_sub_minor, build_id, reserved(384, 64), psid, reserved(576, 512));
};
static_assert(fields_tile<MlnxGeneralInfo>());

struct MlnxCounterGroupInfo : Layout<MlnxCounterGroupInfo, 44> {
  static constexpr std::string_view name = "CounterGroupInfo";
  static constexpr std::uint16_t id = 0x90;

  static constexpr F<> group_count{"NumOfCounterGroups", bits(88, 8)};
  static constexpr Array<> group_masks{"GroupMask", bits(160, 32), 4, hex};
  static constexpr auto fields =
      field_list(reserved(0, 88), group_count, reserved(96, 64), group_masks, reserved(288, 64));
};
static_assert(fields_tile<MlnxCounterGroupInfo>());

}  // namespace madloom
