#include "engine/transfer.hpp"

namespace madloom {
namespace {

TEST(RmppPassThrough, SegmentsAndControlPacketsPassBothWaysUntouched) {
  for (const RmppMode mode : {RmppMode::none, RmppMode::user}) {
    Exchange x;
    const AgentNumber agent = x.add(vendor_agent({Method::get}, mode));
    const Buffer response =
        make_message(Method::get_response, std::uint64_t{raw(agent)} << 32, 1024);
    for (const Buffer& packet :
         {segment_of(response, 2), with(segment_of(response, 1), H::version, 9),
          control_for(response, rmpp::ack(1, 0))}) {
      x.receive(packet);
      EXPECT_EQ(x.events().at(0).content, packet);
      EXPECT_TRUE(x.sent().empty());
    }
    x.send(agent, segment_of(response, 3), {});
    EXPECT_EQ(x.sent_one(), segment_of(response, 3));
  }
}

TEST(RmppPassThrough, SegmentsMayShareATidAndAnAckAnswersTheOldest) {
  Exchange x;
  const AgentNumber agent = x.add(vendor_agent({}, RmppMode::user));
  const Buffer message = make_message(Method::set, 1, 1024);
  const SendId oldest = x.send(agent, segment_of(message, 1));
  x.send(agent, segment_of(message, 2));
  x.receive(control_for(x.sent().at(0), rmpp::ack(1, 9)));
  EXPECT_EQ(x.events().at(1).send, oldest);
  x.pass(100ms);
  EXPECT_EQ(x.story(), "timed_out");
}

TEST(RmppPassThrough, OnlySoManySegmentsShareATid) {
  Exchange x;
  const AgentNumber agent = x.add(vendor_agent({}, RmppMode::user));
  const Buffer first = segment_of(make_message(Method::set, 1, 1024), 1);
  for (unsigned count = 0; count < 1024; ++count) x.send(agent, first);
  EXPECT_EQ(code_of(x.engine.send(agent, peer, first, {100ms}, x.now)), std::errc::no_buffer_space);
}

TEST(RmppEngines, ExchangeDoubleSidedMessagesOfBothMadSizes) {
  for (const BaseVersion version : {BaseVersion::infiniband, BaseVersion::omni_path}) {
    for (const std::size_t size : {0, 1, 215, 216, 217, 2007, 2008, 2009, 65 * 216, 200'000}) {
      SCOPED_TRACE(size);
      Transfer client({.port_version = BaseVersion::omni_path});
      Transfer server({.port_version = BaseVersion::omni_path});
      const auto settle = [&] {
        for (bool moved = true; std::exchange(moved, false);) {
          for (const Buffer& packet : client.sent()) server.receive(packet), moved = true;
          for (const Buffer& packet : server.sent()) client.receive(packet), moved = true;
        }
      };
      const std::uint64_t tid = std::uint64_t{raw(client.agent)} << 32;
      client.send(client.agent, make_message(Method::set, tid, size, vendor_class, version));
      settle();
      server.expect_delivered(make_message(Method::set, tid, size));
      server.send(server.agent,
                  make_message(Method::get_response, tid, size + 1, vendor_class, version), {});
      settle();
      client.expect_delivered(make_message(Method::get_response, tid, size + 1));
      EXPECT_EQ(server.story(), "success");
      EXPECT_EQ(client.engine.send_count(), 0);
    }
  }
}

TEST(RmppOmniPath, ControlPacketsHave256BytesAndShortSegmentsAreRefused) {
  Transfer x({.port_version = BaseVersion::omni_path});
  const Buffer message = make_message(Method::set, 1, 5000, vendor_class, BaseVersion::omni_path);
  x.receive(segment_of(message, 1));
  const Buffer ack = x.sent_one();
  EXPECT_EQ(ack.size(), 256);
  EXPECT_EQ(field_of(ack, MadHeader::base_version), BaseVersion::omni_path);
  Buffer cut = segment_of(message, 2);
  cut.resize(2000);
  EXPECT_EQ(x.answer_to(cut), "ABORT(119)");
}

}  // namespace
}  // namespace madloom
