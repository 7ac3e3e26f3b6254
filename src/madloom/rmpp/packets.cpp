#include "madloom/rmpp/packets.hpp"

#include <algorithm>

namespace madloom::rmpp {
namespace {

Editor<RmppHeader> start_packet(Bytes header, RmppType type, Buffer& packet) {
  std::ranges::copy(header, packet.begin());
  Editor<RmppHeader> fields(packet);
  fields.set(RmppHeader::whole, {})
      .set(RmppHeader::version, supported_rmpp_version)
      .set(RmppHeader::type, type)
      .set(RmppHeader::active, true);
  return fields;
}

}  // namespace

Geometry Geometry::of(Bytes mad) {
  const View<MadHeader> header(mad);
  return {max_mad_bytes(header[MadHeader::base_version]),
          transport_header_bytes(header[MadHeader::mgmt_class])};
}

std::uint32_t segment_count(Bytes message) {
  const Geometry geometry = Geometry::of(message);
  const std::size_t data_bytes = message.size() - geometry.header_bytes;
  if (data_bytes == 0) return 1;
  return static_cast<std::uint32_t>((data_bytes - 1) / geometry.segment_data_bytes() + 1);
}

void write_segment(Bytes message, std::uint32_t number, Buffer& packet) {
  const Geometry geometry = Geometry::of(message);
  const Bytes rest =
      message.subspan(geometry.header_bytes + (number - 1) * geometry.segment_data_bytes());
  const bool first = number == 1;
  const bool last = rest.size() <= geometry.segment_data_bytes();
  const Bytes data = last ? rest : rest.first(geometry.segment_data_bytes());

  // Only Omni-Path has short MADs, and like Linux we use one only for a lone segment.
  const bool shortened = first && last && geometry.mad_bytes == opa_mad_bytes;
  packet.resize(shortened ? message.size() : geometry.mad_bytes);
  const auto padding = std::ranges::copy(data, packet.data() + geometry.header_bytes).out;
  std::fill(padding, packet.data() + packet.size(), 0);

  std::size_t length = 0;
  if (last) length = data.size() + geometry.class_header_bytes();
  if (first) length = rest.size() + segment_count(message) * geometry.class_header_bytes();
  start_packet(message.first(geometry.header_bytes), RmppType::data, packet)
      .set(RmppHeader::first, first)
      .set(RmppHeader::last, last)
      .set(RmppHeader::segment, number)
      .set(RmppHeader::payload_length, static_cast<std::uint32_t>(length));
}

void write_control(Bytes header, HeaderOf origin, Control control, Buffer& packet) {
  packet.assign(ib_mad_bytes, 0);
  start_packet(header.first(Geometry::of(header).header_bytes), control.type, packet)
      .set(RmppHeader::status, control.status)
      .set(RmppHeader::segment, control.segment)
      .set(RmppHeader::new_window_last, control.window);
  if (origin == HeaderOf::own_message) return;
  Editor<MadHeader> common(packet);
  common.set(MadHeader::method, static_cast<Method>(raw(common[MadHeader::method]) ^ response_bit));
}

RmppStatus find_fault(View<RmppHeader> packet) {
  using enum RmppStatus;
  if (packet[RmppHeader::version] != supported_rmpp_version) return unsupported_version;
  const RmppStatus status = packet[RmppHeader::status];
  const std::uint32_t segment = packet[RmppHeader::segment];
  switch (packet[RmppHeader::type]) {
    case RmppType::data:
      if (status != normal) return illegal_status;
      return packet[RmppHeader::first] == (segment == 1) ? normal : inconsistent_first;
    case RmppType::ack:
      if (status != normal) return illegal_status;
      return packet[RmppHeader::new_window_last] < segment ? window_too_small : normal;
    case RmppType::stop:
      return status == resources_exhausted ? normal : illegal_status;
    case RmppType::abort:
      return status >= total_time_exceeded && status <= unspecified ? normal : illegal_status;
    default:
      return bad_type;
  }
}

}  // namespace madloom::rmpp
