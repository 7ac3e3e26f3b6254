#include "engine/exchange.hpp"

namespace madloom {
namespace {

struct Requests : testing::Test, Exchange {
  Buffer ask(const SendOptions& options = {100ms}, const Address& to = peer) {
    id = send(agent, make_mad(Method::get, 0xAAAA'BBBB'0000'0001), options, to);
    return sent_one();
  }

  std::errc refusal(AgentNumber sender, const Buffer& message, const SendOptions& options = {}) {
    return code_of(engine.send(sender, peer, message, options, now));
  }

  /// When each later attempt was made, and when the request ended, in milliseconds.
  std::vector<long> timeline() {
    std::vector<long> times;
    for (const TimePoint start = now; engine.send_count() > 0; sent()) {
      pass(engine.next_deadline() - now);
      times.push_back((now - start) / 1ms);
    }
    return times;
  }

  AgentNumber agent = add();
  SendId id;
};

TEST_F(Requests, GetTheAgentsHalfOfTheTid) {
  EXPECT_EQ(field_of(ask(), MadHeader::tid), std::uint64_t{raw(agent)} << 32 | 1);
}

TEST_F(Requests, ResponsesKeepTheirTid) {
  constexpr std::uint64_t tid = 0xAAAA'BBBB'0000'0001;
  const Buffer baseboard =
      with(make_mad(Method::send, tid, MgmtClass::baseboard), MadHeader::attribute_modifier, 1);
  for (const Buffer& response :
       {make_mad(Method::get_response, tid), make_mad(Method::trap_repress, tid), baseboard}) {
    send(agent, response, {});
    EXPECT_EQ(sent_one(), response);
  }
}

TEST_F(Requests, ShortMessageIsPaddedWithZeros) {
  send(agent, make_mad(Method::get_response, 1, vendor_class, 40), {});
  EXPECT_EQ(sent_one(), make_mad(Method::get_response, 1));
}

TEST_F(Requests, ResponseIsDeliveredBeforeItsRequestCompletes) {
  const Buffer response = response_to(ask());
  receive(response);
  const auto seen = events();
  ASSERT_EQ(seen.size(), 2);
  EXPECT_EQ(seen[0].kind, Event::Kind::message);
  EXPECT_EQ(seen[0].content, response);
  EXPECT_EQ(seen[0].send, id);
  EXPECT_EQ(seen[1].kind, Event::Kind::completion);
  EXPECT_EQ(seen[1].send, id);
  EXPECT_EQ(engine.next_deadline(), never);
}

TEST_F(Requests, ResponseThatOvertakesTheSendIsDeliveredAtOnce) {
  id = send(agent, make_mad(Method::get, 1));
  const auto transmit = engine.poll_transmit();
  const Buffer response = response_to({transmit->bytes.begin(), transmit->bytes.end()});
  receive(response);
  receive(response);
  EXPECT_EQ(story(), "message");
  engine.handle_transmit_done(id, now);
  EXPECT_EQ(story(), "success");
  EXPECT_EQ(engine.next_deadline(), never);
}

TEST_F(Requests, ResponseWithAnotherTidOrClassIsDroppedAndCounted) {
  const Buffer response = response_to(ask());
  receive(with(response, MadHeader::tid_low, 2));
  receive(with(response, MadHeader::tid_high, raw(add())));
  receive(with(response, MadHeader::tid_high, 999));
  receive(with(response, MadHeader::mgmt_class, MgmtClass{0x31}));
  EXPECT_EQ(story(), "");
  EXPECT_EQ(dropped(Drop::unmatched_response), 4);
}

TEST_F(Requests, LateResponseIsDroppedAndCounted) {
  const Buffer response = response_to(ask());
  pass(100ms);
  receive(response);
  EXPECT_EQ(story(), "timed_out");
  EXPECT_EQ(dropped(Drop::unmatched_response), 1);
}

TEST_F(Requests, DuplicateResponseIsDroppedAndCounted) {
  const Buffer response = response_to(ask());
  receive(response);
  receive(response);
  EXPECT_EQ(story(), "message success");
  EXPECT_EQ(dropped(Drop::unmatched_response), 1);
}

TEST_F(Requests, AnyoneMayAnswerWithAnyAttributeAndStatus) {
  const Buffer busy = with(response_to(ask({100ms, 3})), MadHeader::status, MadStatus::busy);
  receive(with(busy, MadHeader::attribute_id, 99), {.lid = Lid{99}});
  EXPECT_EQ(story(), "message success");
}

TEST_F(Requests, ResponseMustComeToThePathBitsThatTheRequestLeftFrom) {
  engine.set_lmc(2);
  const Buffer response = response_to(ask({100ms}, {.lid = Lid{7}, .path_bits = 5}));
  receive(response, {.lid = Lid{7}, .path_bits = 2});
  EXPECT_EQ(story(), "");
  receive(response, {.lid = Lid{7}, .path_bits = 1});
  EXPECT_EQ(story(), "message success");
}

TEST_F(Requests, ResponseMustComeToTheGidThatTheRequestLeftFrom) {
  const Address global{.lid = Lid{7}, .grh = GlobalRoute{.gid_index = 1}};
  const Buffer response = response_to(ask({100ms}, global));
  receive(response, peer);
  receive(response, {.lid = Lid{7}, .grh = GlobalRoute{}});
  EXPECT_EQ(story(), "");
  receive(response, global);
  EXPECT_EQ(story(), "message success");
}

TEST_F(Requests, SendWithoutTimeoutLeavesOnceAndMatchesNothing) {
  receive(response_to(ask({0ms, 3})));
  pass(1h);
  EXPECT_EQ(story(), "success");
  EXPECT_TRUE(sent().empty());
}

TEST_F(Requests, TimerStartsWhenTheSendHasLeft) {
  send(agent, make_mad(Method::get, 1));
  pass(1s);
  sent();
  EXPECT_EQ(timeline(), std::vector<long>{100});
}

TEST_F(Requests, ConstantRetriesWaitTheSameTime) {
  ask({100ms, 2});
  EXPECT_EQ(timeline(), (std::vector<long>{100, 200, 300}));
  EXPECT_EQ(story(), "timed_out");
  EXPECT_EQ(engine.stats().retries, 2);
}

TEST_F(Requests, QuadraticRetriesWaitOneFourNineAndSixteenTimes) {
  ask({100ms, 3, Backoff::quadratic});
  EXPECT_EQ(timeline(), (std::vector<long>{100, 500, 1400, 3000}));
}

TEST_F(Requests, RetrySendsTheSameBytesAndEitherAttemptMayBeAnswered) {
  const Buffer request = ask({100ms, 2});
  pass(100ms);
  EXPECT_EQ(sent_one(), request);
  pass(100ms);
  receive(response_to(request));
  EXPECT_TRUE(sent().empty());
  EXPECT_EQ(story(), "message success");
}

TEST_F(Requests, HugeTimeoutDoesNotWrapRound) {
  ask({Duration::max(), 9, Backoff::quadratic});
  pass(24h);
  EXPECT_EQ(story(), "");
}

TEST_F(Requests, TransmitErrorFailsWithoutARetry) {
  id = send(agent, make_mad(Method::get, 1), {100ms, 3});
  engine.handle_transmit_error(engine.poll_transmit()->send);
  pass(1s);
  EXPECT_TRUE(sent().empty());
  EXPECT_EQ(story(), "send_failed");
}

TEST_F(Requests, CancelEndsTheRequestOnceAndItsResponseIsDropped) {
  const Buffer request = ask({100ms, 3});
  must(engine.cancel(id));
  EXPECT_EQ(code_of(engine.cancel(id)), einval);
  receive(response_to(request));
  pass(1s);
  EXPECT_EQ(story(), "cancelled");
  EXPECT_TRUE(sent().empty());
}

TEST_F(Requests, CancelBeforeTheSendLeavesSendsNothing) {
  must(engine.cancel(send(agent, make_mad(Method::get, 1))));
  EXPECT_TRUE(sent().empty());
  EXPECT_EQ(story(), "cancelled");
}

TEST_F(Requests, CancelWaitsForATransmissionInProgress) {
  id = send(agent, make_mad(Method::get, 1));
  ASSERT_TRUE(engine.poll_transmit());
  must(engine.cancel(id));
  EXPECT_EQ(story(), "");
  engine.handle_transmit_done(id, now);
  EXPECT_EQ(story(), "cancelled");
}

TEST_F(Requests, IdOfAFinishedSendCannotCancelALaterOne) {
  receive(response_to(ask()));
  const SendId finished = id;
  ask();
  EXPECT_EQ(code_of(engine.cancel(finished)), einval);
}

TEST_F(Requests, TidIsRefusedWhileItsRequestIsUnfinished) {
  ask();
  EXPECT_EQ(refusal(agent, make_mad(Method::set, 1)), einval);
  EXPECT_EQ(refusal(agent, make_mad(Method::get, 1, MgmtClass::performance)), std::errc{});
  EXPECT_EQ(refusal(add(), make_mad(Method::get, 1)), std::errc{});
  pass(100ms);
  EXPECT_EQ(refusal(agent, make_mad(Method::get, 1)), std::errc{});
}

TEST_F(Requests, ResponseWithATimeoutIsRepeatedAndThenTimesOut) {
  const Buffer response = make_mad(Method::get_response, 1);
  send(agent, response, {100ms, 1});
  sent();
  EXPECT_EQ(refusal(agent, response), einval);
  EXPECT_EQ(timeline(), (std::vector<long>{100, 200}));
  EXPECT_EQ(story(), "timed_out");
}

TEST_F(Requests, MalformedSendsAreRefusedAtOnce) {
  EXPECT_EQ(refusal(agent, make_mad(Method::get, 1, MgmtClass{9}, 35)), einval);
  EXPECT_EQ(refusal(agent, make_mad(Method::get, 1, MgmtClass::subnet_administration, 55)), einval);
  EXPECT_EQ(refusal(agent, make_message(Method::get, 1, 217)), einval);
  EXPECT_EQ(refusal(add(vendor_agent({}, RmppMode::stack)),
                    make_mad(Method::get, 1, MgmtClass::performance)),
            einval);
  const Buffer too_far =
      with(make_mad(Method::get, 1, MgmtClass::subnet_directed), DirectedHeader::hop_count, 64);
  EXPECT_EQ(refusal(add({MgmtClass::subnet_directed}), too_far), einval);
  EXPECT_EQ(story(), "");
  EXPECT_EQ(engine.send_count(), 0);
}

TEST_F(Requests, ManyOutstandingAreMatchedInAnyOrder) {
  constexpr unsigned count = 5000;
  for (unsigned index = 0; index < count; ++index) send(agent, make_mad(Method::get, index << 16));
  const auto requests = sent();
  for (unsigned index = 0; index < count; ++index) {
    const Buffer& request = requests[index * 7 % count];
    receive(response_to(request));
    const auto seen = events();
    ASSERT_EQ(seen.size(), 2);
    ASSERT_EQ(field_of(seen[1].content, MadHeader::tid), field_of(request, MadHeader::tid));
  }
}

TEST_F(Requests, NoTimeoutIsShorterThanAMillisecond) {
  ask({1ns});
  EXPECT_EQ(engine.next_deadline(), now + 1ms);
}

TEST(RequestLimits, AnAgentPastItsLimitIsRefusedAndOthersAreNot) {
  Exchange x({.limits = {.sends_per_agent = 2, .send_bytes_per_agent = 1000}});
  const AgentNumber greedy = x.add();
  x.send(greedy, make_mad(Method::get, 1));
  x.send(greedy, make_mad(Method::get, 2));
  EXPECT_EQ(code_of(x.engine.send(greedy, peer, make_mad(Method::get, 3), {}, x.now)),
            std::errc::no_buffer_space);
  const AgentNumber other = x.add(vendor_agent({}, RmppMode::stack));
  EXPECT_EQ(code_of(x.engine.send(other, peer, make_message(Method::get, 3, 1000), {}, x.now)),
            std::errc::no_buffer_space);
  EXPECT_TRUE(x.engine.send(other, peer, make_message(Method::get, 3, 900), {}, x.now));
}

}  // namespace
}  // namespace madloom
