#pragma once

#include <cstddef>
#include <cstdint>

#include "madloom/wire/rmpp_header.hpp"

namespace madloom::rmpp {

/// How the messages of one class and base version divide into segments.
struct Geometry {
  std::size_t mad_bytes = 0;
  std::size_t header_bytes = 0;

  /// From a MAD or a whole message.
  static Geometry of(Bytes mad);

  /// The part of the header that PayloadLength counts, once for every segment.
  std::size_t class_header_bytes() const { return header_bytes - RmppHeader::size_bytes; }
  std::size_t segment_data_bytes() const { return mad_bytes - header_bytes; }
  std::size_t segment_payload_bytes() const { return mad_bytes - RmppHeader::size_bytes; }

  bool operator==(const Geometry&) const = default;
};

/// `message` is one header followed by all of the data.
std::uint32_t segment_count(Bytes message);
void write_segment(Bytes message, std::uint32_t number, Buffer& packet);

/// An ACK, a STOP or an ABORT.
struct Control {
  RmppType type = RmppType::none;
  RmppStatus status = RmppStatus::normal;
  std::uint32_t segment = 0;
  std::uint32_t window = 0;

  bool operator==(const Control&) const = default;
};

constexpr Control ack(std::uint32_t segment, std::uint32_t window) {
  return {RmppType::ack, RmppStatus::normal, segment, window};
}

/// The STOP or the ABORT that carries this status.
constexpr Control termination(RmppStatus status) {
  return {status == RmppStatus::resources_exhausted ? RmppType::stop : RmppType::abort, status};
}

/// Whose header a control packet is made from: one that came in has its R bit flipped.
enum class HeaderOf : std::uint8_t { peer, own_message };

void write_control(Bytes header, HeaderOf origin, Control control, Buffer& packet);

/// What is wrong with an active packet, judged alone. `normal` if nothing is.
RmppStatus find_fault(View<RmppHeader> packet);

inline bool is_termination(View<RmppHeader> packet) {
  return packet[RmppHeader::type] == RmppType::stop || packet[RmppHeader::type] == RmppType::abort;
}

}  // namespace madloom::rmpp
