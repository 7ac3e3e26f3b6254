#pragma once

#include "madloom/wire/mad.hpp"

namespace madloom {

enum class NoticeType : std::uint8_t { fatal = 0, urgent = 1, security = 2, subnet = 3, info = 4 };

enum class TrapNumber : std::uint16_t {
  port_in_service = 64,
  port_out_of_service = 65,
  group_created = 66,
  group_deleted = 67,
  link_state_changed = 128,
  local_change = 144,
  bad_m_key = 256,
  bad_p_key = 257,
  bad_q_key = 258,
};

/// An SMP carries only the first 64 bytes. The SA adds the GID.
struct Notice : Layout<Notice, 80> {
  static constexpr std::string_view name = "Notice";
  static constexpr std::uint16_t id = 0x02;

  static constexpr F<bool> is_generic{"IsGeneric", bits(0, 1)};
  static constexpr F<NoticeType> type{"Type", bits(1, 7)};
  static constexpr F<> producer_type{"ProducerType", bits(8, 24)};
  static constexpr F<TrapNumber> trap_number{"TrapNumber", bits(32, 16)};
  static constexpr F<Lid> issuer_lid{"IssuerLID", bits(48, 16)};
  static constexpr F<bool> notice_toggle{"NoticeToggle", bits(64, 1)};
  static constexpr F<> notice_count{"NoticeCount", bits(65, 15)};
  static constexpr F<Bytes> data_details{"DataDetails", bits(80, 432)};
  static constexpr F<Gid> issuer_gid{"IssuerGID", bits(512, 128)};
  static constexpr auto fields =
      field_list(is_generic, type, producer_type, trap_number, issuer_lid, notice_toggle,
                 notice_count, data_details, issuer_gid);
};
static_assert(fields_tile<Notice>());

/// DataDetails of traps 64 to 67.
struct ServiceTrapDetails : Layout<ServiceTrapDetails, 54> {
  static constexpr F<Gid> gid{"GIDAddr", bits(48, 128)};
  static constexpr auto fields = field_list(reserved(0, 48), gid, reserved(176, 256));
};
static_assert(fields_tile<ServiceTrapDetails>());

/// DataDetails of trap 128.
struct LinkTrapDetails : Layout<LinkTrapDetails, 54> {
  static constexpr F<Lid> lid{"LIDAddr", bits(0, 16)};
  static constexpr auto fields = field_list(lid, reserved(16, 416));
};
static_assert(fields_tile<LinkTrapDetails>());

/// DataDetails of trap 144.
struct LocalChangeDetails : Layout<LocalChangeDetails, 54> {
  static constexpr F<Lid> lid{"LIDAddr", bits(16, 16)};
  static constexpr F<bool> other_local_changes{"OtherLocalChanges", bits(47, 1)};
  static constexpr F<> capability_mask{"CapabilityMask", bits(48, 32), hex};
  static constexpr F<> change_flags{"ChangeFlags", bits(80, 16), hex};
  static constexpr F<> capability_mask2{"CapabilityMask2", bits(96, 16), hex};
  static constexpr auto fields =
      field_list(reserved(0, 16), lid, reserved(32, 15), other_local_changes, capability_mask,
                 change_flags, capability_mask2, reserved(112, 320));
};
static_assert(fields_tile<LocalChangeDetails>());

/// DataDetails of trap 256.
struct BadMKeyDetails : Layout<BadMKeyDetails, 54> {
  static constexpr F<Lid> lid{"LIDAddr", bits(16, 16)};
  static constexpr F<Lid> dr_slid{"DRSLID", bits(32, 16)};
  static constexpr F<Method> method{"Method", bits(48, 8), hex};
  static constexpr F<> attribute_id{"AttributeID", bits(64, 16), hex};
  static constexpr F<> attribute_modifier{"AttributeModifier", bits(80, 32), hex};
  static constexpr F<std::uint64_t> m_key{"MKey", bits(112, 64), hex};
  static constexpr F<bool> dr_notice{"DRNotice", bits(184, 1)};
  static constexpr F<bool> dr_path_truncated{"DRPathTruncated", bits(185, 1)};
  static constexpr F<> dr_hop_count{"DRHopCount", bits(186, 6)};
  static constexpr Array<> dr_return_path{"DRNoticeReturnPath", bits(192, 8), 30};
  static constexpr auto fields = field_list(
      reserved(0, 16), lid, dr_slid, method, reserved(56, 8), attribute_id, attribute_modifier,
      m_key, reserved(176, 8), dr_notice, dr_path_truncated, dr_hop_count, dr_return_path);
};
static_assert(fields_tile<BadMKeyDetails>());

/// DataDetails of traps 257 and 258.
struct BadKeyDetails : Layout<BadKeyDetails, 54> {
  static constexpr F<Lid> source_lid{"LIDAddr1", bits(16, 16)};
  static constexpr F<Lid> destination_lid{"LIDAddr2", bits(32, 16)};
  static constexpr F<> key{"Key", bits(48, 32), hex};
  static constexpr F<> sl{"SL", bits(80, 4)};
  static constexpr F<> source_qp{"QP1", bits(88, 24)};
  static constexpr F<> destination_qp{"QP2", bits(120, 24)};
  static constexpr F<Gid> source_gid{"GIDAddr1", bits(144, 128)};
  static constexpr F<Gid> destination_gid{"GIDAddr2", bits(272, 128)};
  static constexpr auto fields =
      field_list(reserved(0, 16), source_lid, destination_lid, key, sl, reserved(84, 4), source_qp,
                 reserved(112, 8), destination_qp, source_gid, destination_gid, reserved(400, 32));
};
static_assert(fields_tile<BadKeyDetails>());

}  // namespace madloom
