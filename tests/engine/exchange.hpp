#pragma once

#include <vector>

#include <gtest/gtest.h>

#include "madloom/engine/engine.hpp"
#include "support/results.hpp"

namespace madloom {

using namespace std::chrono_literals;

inline constexpr auto einval = std::errc::invalid_argument;
inline constexpr MgmtClass vendor_class{0x30};
inline constexpr std::uint32_t vendor_oui = 0x001405;
inline const Address peer{.lid = Lid{7}};

inline AgentSpec vendor_agent(MethodMask methods = {}, RmppMode rmpp = RmppMode::none) {
  return {.mgmt_class = vendor_class, .rmpp = rmpp, .oui = vendor_oui, .methods = methods};
}

inline Buffer make_mad(Method method, std::uint64_t tid, MgmtClass mgmt_class = vendor_class,
                       std::size_t size = ib_mad_bytes) {
  Buffer mad(size);
  Editor<MadHeader>(mad)
      .set(MadHeader::base_version, BaseVersion::infiniband)
      .set(MadHeader::mgmt_class, mgmt_class)
      .set(MadHeader::class_version, 1)
      .set(MadHeader::method, method)
      .set(MadHeader::tid, tid);
  if (has_oui(mgmt_class)) Editor<VendorHeader>(mad).set(VendorHeader::oui, vendor_oui);
  return mad;
}

/// A copy with one field changed.
template <class L, class T>
Buffer with(Buffer mad, const Field<L, T>& field, std::type_identity_t<T> value) {
  Editor<L>(mad).set(field, value);
  return mad;
}

template <class L, class T>
T field_of(Bytes mad, const Field<L, T>& field) {
  return View<L>(mad)[field];
}

inline Buffer response_to(const Buffer& request) {
  return with(request, MadHeader::method, Method::get_response);
}

/// An engine in virtual time, with the test as the rest of the fabric.
struct Exchange {
  struct Seen : Event {
    Buffer content;
  };

  explicit Exchange(const EngineOptions& options = {}) : engine(options) {}

  AgentNumber add(const AgentSpec& spec = vendor_agent()) {
    return must(engine.register_agent(spec));
  }

  SendId send(AgentNumber agent, const Buffer& message, const SendOptions& options = {100ms},
              const Address& to = peer) {
    return must(engine.send(agent, to, message, options, now));
  }

  void receive(const Buffer& mad, const Address& from = peer) {
    engine.handle_packet(
        {from, is_subnet_class(field_of(mad, MadHeader::mgmt_class)) ? 0U : 1U, mad}, now);
  }

  /// All that the engine has to transmit. It leaves at once.
  std::vector<Buffer> sent() {
    std::vector<Buffer> packets;
    while (const auto transmit = engine.poll_transmit()) {
      packets.emplace_back(transmit->bytes.begin(), transmit->bytes.end());
      last_destination = transmit->peer;
      engine.handle_transmit_done(transmit->send, now);
    }
    return packets;
  }

  Buffer sent_one() {
    const auto packets = sent();
    if (packets.size() != 1)
      throw std::runtime_error(fmt::format("{} packets were sent, not 1", packets.size()));
    return packets.front();
  }

  std::vector<Seen> events() {
    std::vector<Seen> seen;
    while (const auto event = engine.poll_event())
      seen.push_back({*event, {event->bytes.begin(), event->bytes.end()}});
    return seen;
  }

  /// The events in words, such as "message success".
  std::string story() {
    constexpr std::array outcomes{"success", "timed_out", "cancelled", "aborted", "send_failed"};
    std::string text;
    for (const Seen& event : events()) {
      text += text.empty() ? "" : " ";
      text += event.kind == Event::Kind::message ? "message" : outcomes.at(raw(event.outcome));
      if (event.rmpp_status != RmppStatus::normal)
        text += fmt::format("({})", raw(event.rmpp_status));
    }
    return text;
  }

  void pass(Duration time) {
    const TimePoint end = now + time;
    while (engine.next_deadline() <= end) engine.handle_timeout(now = engine.next_deadline());
    now = end;
  }

  std::uint64_t dropped(Drop reason) const { return engine.stats().dropped(reason); }

  Engine engine;
  TimePoint now;
  Address last_destination;
};

/// A whole message for an RMPP agent to send, with data that differ from segment to segment.
inline Buffer make_message(Method method, std::uint64_t tid, std::size_t data_bytes,
                           MgmtClass mgmt_class = vendor_class,
                           BaseVersion version = BaseVersion::infiniband) {
  const std::size_t header_bytes = transport_header_bytes(mgmt_class);
  Buffer message = make_mad(method, tid, mgmt_class, header_bytes + data_bytes);
  for (std::size_t index = 0; index < data_bytes; ++index) {
    message[header_bytes + index] = static_cast<std::uint8_t>(index % 251 + 1);
  }
  return with(with(message, RmppHeader::active, true), MadHeader::base_version, version);
}

inline Bytes data_of(const Buffer& message) {
  return Bytes(message).subspan(transport_header_bytes(field_of(message, MadHeader::mgmt_class)));
}

}  // namespace madloom
