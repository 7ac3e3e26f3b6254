#pragma once

#include "madloom/wire/mad.hpp"

namespace madloom {

inline constexpr unsigned supported_rmpp_version = 1;

enum class RmppType : std::uint8_t { none = 0, data = 1, ack = 2, stop = 3, abort = 4 };

/// Why a transfer ended. `resources_exhausted` travels in a STOP and the others in an ABORT.
enum class RmppStatus : std::uint8_t {
  normal = 0,
  resources_exhausted = 1,
  total_time_exceeded = 118,
  inconsistent_length = 119,
  inconsistent_first = 120,
  bad_type = 121,
  window_too_small = 122,
  segment_too_big = 123,
  illegal_status = 124,
  unsupported_version = 125,
  too_many_retries = 126,
  unspecified = 127,
};

/// The start of a MAD in a class that may use RMPP.
struct RmppHeader : Layout<RmppHeader, 36> {
  static constexpr F<> version{"RMPPVersion", bits(192, 8)};
  static constexpr F<RmppType> type{"RMPPType", bits(200, 8)};
  static constexpr F<> response_time{"RRespTime", bits(208, 5)};
  static constexpr F<bool> last{"Last", bits(213, 1)};
  static constexpr F<bool> first{"First", bits(214, 1)};
  static constexpr F<bool> active{"Active", bits(215, 1)};
  static constexpr F<RmppStatus> status{"RMPPStatus", bits(216, 8)};
  static constexpr F<> segment{"SegmentNumber", bits(224, 32)};
  static constexpr F<> payload_length{"PayloadLength", bits(256, 32)};
  static constexpr auto fields = field_list(reserved(0, 192), version, type, response_time, last,
                                            first, active, status, segment, payload_length);

  /// An ACK's name for the last word.
  static constexpr F<> new_window_last{"NewWindowLast", payload_length.range};
  /// All of the RMPP fields together.
  static constexpr F<Bytes> whole{"RMPP", bits(192, 96)};
};
static_assert(fields_tile<RmppHeader>());

/// Whether the MAD is part of an RMPP transfer. With Active clear the RMPP fields mean nothing.
inline bool is_rmpp_active(Bytes mad) {
  return mad.size() >= RmppHeader::size_bytes &&
         is_rmpp_class(View<MadHeader>(mad)[MadHeader::mgmt_class]) &&
         View<RmppHeader>(mad)[RmppHeader::active];
}

}  // namespace madloom
