#pragma once

#include "engine/exchange.hpp"

namespace madloom {

inline constexpr std::size_t per_segment = 216;
inline constexpr auto sa = MgmtClass::subnet_administration;
using H = RmppHeader;

/// Packets in words: "1 2 3" for segments, and "ACK(1,65)", "ABORT(119)" or "STOP(1)".
inline std::string in_words(const std::vector<Buffer>& packets) {
  std::string text;
  for (const Buffer& packet : packets) {
    const View<H> fields(packet);
    text += text.empty() ? "" : " ";
    if (fields[H::type] == RmppType::data) {
      text += std::to_string(fields[H::segment]);
    } else if (fields[H::type] == RmppType::ack) {
      text += fmt::format("ACK({},{})", fields[H::segment], fields[H::new_window_last]);
    } else if (fields[H::active]) {
      text += fmt::format("{}({})", fields[H::type] == RmppType::stop ? "STOP" : "ABORT",
                          raw(fields[H::status]));
    } else {
      text += "plain";
    }
  }
  return text;
}

inline Buffer segment_of(const Buffer& message, std::uint32_t number) {
  Buffer packet;
  rmpp::write_segment(message, number, packet);
  return packet;
}

inline Buffer control_for(const Buffer& packet, rmpp::Control control,
                          rmpp::HeaderOf origin = rmpp::HeaderOf::peer) {
  Buffer answer;
  rmpp::write_control(packet, origin, control, answer);
  return answer;
}

struct Transfer : Exchange {
  explicit Transfer(const EngineOptions& options = {}) : Exchange(options) {}

  std::string said() { return in_words(sent()); }
  std::string answer_to(const Buffer& packet, const Address& from = peer) {
    receive(packet, from);
    return said();
  }

  void expect_delivered(const Buffer& expected) {
    const auto seen = events();
    ASSERT_FALSE(seen.empty());
    ASSERT_EQ(seen[0].kind, Event::Kind::message);
    EXPECT_TRUE(std::ranges::equal(data_of(seen[0].content), data_of(expected)));
    EXPECT_EQ(field_of(seen[0].content, MadHeader::tid), field_of(expected, MadHeader::tid));
  }

  AgentNumber agent = add(vendor_agent({Method::set}, RmppMode::stack));
};

}  // namespace madloom
