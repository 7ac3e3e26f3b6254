#pragma once

#include "madloom/wire/mad.hpp"

namespace madloom {

inline constexpr unsigned sa_class_version = 2;

/// The SA's own codes in the Status field.
namespace sa_status {
inline constexpr MadStatus no_resources{0x0100};
inline constexpr MadStatus invalid_request{0x0200};
inline constexpr MadStatus no_records{0x0300};
inline constexpr MadStatus too_many_records{0x0400};
inline constexpr MadStatus invalid_gid{0x0500};
inline constexpr MadStatus insufficient_components{0x0600};
inline constexpr MadStatus denied{0x0700};
inline constexpr MadStatus priority_suggested{0x0800};
}  // namespace sa_status

/// The start of an SA MAD. AttributeOffset is the stride of a table, in units of eight bytes.
struct SaHeader : Layout<SaHeader, 56> {
  static constexpr F<std::uint64_t> sm_key{"SM_Key", bits(288, 64), hex};
  static constexpr F<> attribute_offset{"AttributeOffset", bits(352, 16)};
  static constexpr F<std::uint64_t> component_mask{"ComponentMask", bits(384, 64), hex};
  static constexpr auto fields =
      field_list(reserved(0, 288), sm_key, attribute_offset, reserved(368, 16), component_mask);
};
static_assert(fields_tile<SaHeader>());

/// The room that a record takes in a table.
constexpr std::size_t table_stride_bytes(std::size_t record_bytes) {
  return (record_bytes + 7) / 8 * 8;
}

}  // namespace madloom
