#pragma once

#include <cstddef>
#include <cstdint>

#include "madloom/wire/layout.hpp"

namespace madloom {

enum class BaseVersion : std::uint8_t { infiniband = 1, omni_path = 0x80 };

/// Omni-Path's version of the SM, SA and performance classes.
inline constexpr unsigned opa_class_version = 0x80;

inline constexpr std::size_t ib_mad_bytes = 256;
inline constexpr std::size_t opa_mad_bytes = 2048;

inline constexpr std::uint32_t qp1_qkey = 0x8001'0000;

/// The classes with names. Every other value is valid too: `MgmtClass{0x32}`.
enum class MgmtClass : std::uint8_t {
  none = 0,
  subnet_lid_routed = 0x01,
  subnet_administration = 0x03,
  performance = 0x04,
  baseboard = 0x05,
  device_management = 0x06,
  communication = 0x07,
  device_administration = 0x10,
  boot_information = 0x12,
  congestion = 0x21,
  subnet_directed = 0x81,
};

enum class Method : std::uint8_t {
  get = 0x01,
  set = 0x02,
  send = 0x03,
  trap = 0x05,
  report = 0x06,
  trap_repress = 0x07,
  get_table = 0x12,
  get_trace_table = 0x13,
  get_multi = 0x14,
  remove = 0x15,  ///< The SA's Delete.
  get_response = 0x81,
  report_response = 0x86,
  get_table_response = 0x92,
  get_multi_response = 0x94,
  remove_response = 0x95,
};

inline constexpr std::uint8_t response_bit = 0x80;

/// The part of the Status field that all classes share. Busy and redirect are single bits.
enum class MadStatus : std::uint16_t {
  ok = 0,
  busy = 0x01,
  redirect = 0x02,
  bad_version = 0x04,
  unsupported_method = 0x08,
  unsupported_attribute = 0x0C,
  invalid_value = 0x1C,
};

struct MadHeader : Layout<MadHeader, 24> {
  static constexpr F<BaseVersion> base_version{"BaseVersion", bits(0, 8)};
  static constexpr F<MgmtClass> mgmt_class{"MgmtClass", bits(8, 8), hex};
  static constexpr F<> class_version{"ClassVersion", bits(16, 8)};
  static constexpr F<Method> method{"Method", bits(24, 8), hex};
  static constexpr F<MadStatus> status{"Status", bits(32, 16), hex};
  static constexpr F<> class_specific{"ClassSpecific", bits(48, 16), hex};
  static constexpr F<std::uint64_t> tid{"TransactionID", bits(64, 64), hex};
  static constexpr F<std::uint16_t> attribute_id{"AttributeID", bits(128, 16), hex};
  static constexpr F<> attribute_modifier{"AttributeModifier", bits(160, 32), hex};
  static constexpr auto fields =
      field_list(base_version, mgmt_class, class_version, method, status, class_specific, tid,
                 attribute_id, reserved(144, 16), attribute_modifier);

  /// The half of a request's TID that names its agent, and the half that the caller chooses.
  static constexpr F<> tid_high{"TransactionIDHigh", bits(64, 32), hex};
  static constexpr F<> tid_low{"TransactionIDLow", bits(96, 32), hex};
};
static_assert(fields_tile<MadHeader>());

/// The start of a MAD in vendor range 2.
struct VendorHeader : Layout<VendorHeader, 40> {
  static constexpr F<> oui{"OUI", bits(296, 24), hex};
  static constexpr auto fields = field_list(reserved(0, 296), oui);
};
static_assert(fields_tile<VendorHeader>());

constexpr bool is_subnet_class(MgmtClass mgmt_class) {
  return mgmt_class == MgmtClass::subnet_lid_routed || mgmt_class == MgmtClass::subnet_directed;
}

/// Vendor range 2, where an OUI says whose class it is.
constexpr bool has_oui(MgmtClass mgmt_class) {
  return raw(mgmt_class) >= 0x30 && raw(mgmt_class) <= 0x4F;
}

constexpr bool is_rmpp_class(MgmtClass mgmt_class) {
  return mgmt_class == MgmtClass::subnet_administration ||
         mgmt_class == MgmtClass::device_management ||
         mgmt_class == MgmtClass::device_administration ||
         mgmt_class == MgmtClass::boot_information || has_oui(mgmt_class);
}

/// The header that a transport keeps whole. RMPP repeats it in every segment.
constexpr std::size_t transport_header_bytes(MgmtClass mgmt_class) {
  if (mgmt_class == MgmtClass::subnet_administration) return 56;
  if (has_oui(mgmt_class)) return VendorHeader::size_bytes;
  return is_rmpp_class(mgmt_class) ? 64 : MadHeader::size_bytes;
}

constexpr std::size_t max_mad_bytes(BaseVersion version) {
  return version == BaseVersion::omni_path ? opa_mad_bytes : ib_mad_bytes;
}

/// Whether this MAD answers another. Not every response has the R bit.
inline bool is_response(View<MadHeader> header) {
  const Method method = header[MadHeader::method];
  return (raw(method) & response_bit) != 0 || method == Method::trap_repress ||
         (header[MadHeader::mgmt_class] == MgmtClass::baseboard &&
          (header[MadHeader::attribute_modifier] & 1) != 0);
}

/// Whether the MAD is a Get or a Set: the requests that are answered even if nobody serves them.
inline bool is_get_or_set(View<MadHeader> header) {
  return header[MadHeader::method] == Method::get || header[MadHeader::method] == Method::set;
}

/// Makes a Get or a Set its own GetResp. A directed SMP is turned round as well.
void turn_into_response(MutableBytes mad, MadStatus status);

/// Where the attribute starts in a MAD of this header's class and version.
std::size_t data_offset(View<MadHeader> header);

}  // namespace madloom
