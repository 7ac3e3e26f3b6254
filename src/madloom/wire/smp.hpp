#pragma once

#include "madloom/wire/mad.hpp"

namespace madloom {

inline constexpr unsigned max_hops = 63;

/// The start of a directed SMP, which InfiniBand and Omni-Path share.
struct DirectedHeader : Layout<DirectedHeader, 32> {
  static constexpr F<bool> returning{"D", bits(32, 1)};
  static constexpr F<MadStatus> status{"Status", bits(33, 15), hex};
  static constexpr F<> hop_pointer{"HopPointer", bits(48, 8)};
  static constexpr F<> hop_count{"HopCount", bits(56, 8)};
  static constexpr F<std::uint64_t> m_key{"M_Key", bits(192, 64), hex};
  static constexpr auto fields = field_list(reserved(0, 32), returning, status, hop_pointer,
                                            hop_count, reserved(64, 128), m_key);
};
static_assert(fields_tile<DirectedHeader>());

/// An InfiniBand SMP. A LID-routed one uses only the key and the payload.
struct Smp : Layout<Smp, ib_mad_bytes> {
  static constexpr F<std::uint64_t> m_key{"M_Key", bits(192, 64), hex};
  static constexpr F<Lid> dr_slid{"DrSLID", bits(256, 16)};
  static constexpr F<Lid> dr_dlid{"DrDLID", bits(272, 16)};
  static constexpr F<Bytes> payload{"Data", bits(512, 512)};
  static constexpr Array<> initial_path{"InitialPath", bits(1024, 8), max_hops + 1};
  static constexpr Array<> return_path{"ReturnPath", bits(1536, 8), max_hops + 1};
  static constexpr auto fields = field_list(reserved(0, 192), m_key, dr_slid, dr_dlid,
                                            reserved(288, 224), payload, initial_path, return_path);
};
static_assert(fields_tile<Smp>());

/// An Omni-Path directed SMP, up to its data.
struct OpaDirectedSmp : Layout<OpaDirectedSmp, 176> {
  static constexpr F<Lid> dr_slid{"DrSLID", bits(256, 32)};
  static constexpr F<Lid> dr_dlid{"DrDLID", bits(288, 32)};
  static constexpr Array<> initial_path{"InitialPath", bits(320, 8), max_hops + 1};
  static constexpr Array<> return_path{"ReturnPath", bits(832, 8), max_hops + 1};
  static constexpr auto fields =
      field_list(reserved(0, 256), dr_slid, dr_dlid, initial_path, return_path, reserved(1344, 64));
};
static_assert(fields_tile<OpaDirectedSmp>());

/// Omni-Path ports carry both layouts. Theirs needs both versions to say so.
inline bool has_opa_layout(View<MadHeader> header) {
  return header[MadHeader::base_version] == BaseVersion::omni_path &&
         header[MadHeader::class_version] == opa_class_version;
}

}  // namespace madloom
