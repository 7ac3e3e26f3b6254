#pragma once

#include "madloom/wire/layout.hpp"

namespace madloom {

// The headers that a MAD travels under on an InfiniBand link.

struct LocalRouteHeader : Layout<LocalRouteHeader, 8> {
  static constexpr F<> vl{"VL", bits(0, 4)};
  static constexpr F<> link_version{"LVer", bits(4, 4)};
  static constexpr F<> sl{"SL", bits(8, 4)};
  static constexpr F<> next_header{"LNH", bits(14, 2)};
  static constexpr F<Lid> dlid{"DLID", bits(16, 16)};
  static constexpr F<> length_words{"PktLen", bits(37, 11)};
  static constexpr F<Lid> slid{"SLID", bits(48, 16)};
  static constexpr auto fields = field_list(vl, link_version, sl, reserved(12, 2), next_header,
                                            dlid, reserved(32, 5), length_words, slid);
};
static_assert(fields_tile<LocalRouteHeader>());

struct GlobalRouteHeader : Layout<GlobalRouteHeader, 40> {
  static constexpr F<> ip_version{"IPVer", bits(0, 4)};
  static constexpr F<> traffic_class{"TClass", bits(4, 8)};
  static constexpr F<> flow_label{"FlowLabel", bits(12, 20)};
  static constexpr F<> payload_bytes{"PayLen", bits(32, 16)};
  static constexpr F<> next_header{"NxtHdr", bits(48, 8), hex};
  static constexpr F<> hop_limit{"HopLmt", bits(56, 8)};
  static constexpr F<Gid> sgid{"SGID", bits(64, 128)};
  static constexpr F<Gid> dgid{"DGID", bits(192, 128)};
  static constexpr auto fields = field_list(ip_version, traffic_class, flow_label, payload_bytes,
                                            next_header, hop_limit, sgid, dgid);
};
static_assert(fields_tile<GlobalRouteHeader>());

/// The base transport header and the datagram extended one.
struct DatagramHeaders : Layout<DatagramHeaders, 20> {
  static constexpr F<> opcode{"OpCode", bits(0, 8), hex};
  static constexpr F<bool> solicited_event{"SE", bits(8, 1)};
  static constexpr F<bool> migrated{"M", bits(9, 1)};
  static constexpr F<> pad_bytes{"PadCnt", bits(10, 2)};
  static constexpr F<> transport_version{"TVer", bits(12, 4)};
  static constexpr F<PKey> pkey{"P_Key", bits(16, 16)};
  static constexpr F<> destination_qp{"DestQP", bits(40, 24)};
  static constexpr F<> sequence_number{"PSN", bits(72, 24)};
  static constexpr F<> qkey{"Q_Key", bits(96, 32), hex};
  static constexpr F<> source_qp{"SrcQP", bits(136, 24)};
  static constexpr auto fields = field_list(
      opcode, solicited_event, migrated, pad_bytes, transport_version, pkey, reserved(32, 8),
      destination_qp, reserved(64, 8), sequence_number, qkey, reserved(128, 8), source_qp);
};
static_assert(fields_tile<DatagramHeaders>());

}  // namespace madloom
