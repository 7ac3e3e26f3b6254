#include "engine/exchange.hpp"

namespace madloom {
namespace {

constexpr std::size_t per_segment = 216;
constexpr auto sa = MgmtClass::subnet_administration;
using H = RmppHeader;

/// Packets in words: "1 2 3" for segments, and "ACK(1,65)", "ABORT(119)" or "STOP(1)".
std::string in_words(const std::vector<Buffer>& packets) {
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

Buffer segment_of(const Buffer& message, std::uint32_t number) {
  Buffer packet;
  rmpp::write_segment(message, number, packet);
  return packet;
}

Buffer control_for(const Buffer& packet, rmpp::Control control,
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

struct RmppSender : testing::Test, Transfer {
  /// Sends the first segment.
  void start(std::size_t segments, const SendOptions& options = {}, Method method = Method::set) {
    id = send(agent, make_message(method, 1, segments * per_segment), options);
    first = sent_one();
  }
  std::string after(rmpp::Control control) { return answer_to(control_for(first, control)); }
  std::string after_ack(std::uint32_t segment, std::uint32_t window) {
    return after(rmpp::ack(segment, window));
  }

  SendId id;
  Buffer first;
};

struct LengthCase {
  MgmtClass mgmt_class;
  BaseVersion version;
  std::size_t data_bytes, segments, first_length, last_length, packet_bytes;
};

TEST(RmppSegments, HaveTheLengthsThatLinuxGives) {
  constexpr auto ib = BaseVersion::infiniband;
  constexpr auto opa = BaseVersion::omni_path;
  for (const LengthCase& expected : {LengthCase{vendor_class, ib, 1024, 5, 1044, 164, 256},
                                     {vendor_class, ib, 432, 2, 440, 220, 256},
                                     {sa, ib, 1024, 6, 1144, 44, 256},
                                     {sa, ib, 336, 2, 376, 156, 256},
                                     {sa, ib, 0, 1, 20, 20, 256},
                                     {MgmtClass::device_management, ib, 193, 2, 249, 29, 256},
                                     {sa, opa, 5000, 3, 5060, 1036, 2048},
                                     {sa, opa, 100, 1, 120, 120, 156}}) {
    SCOPED_TRACE(expected.data_bytes);
    const Buffer message =
        make_message(Method::set, 1, expected.data_bytes, expected.mgmt_class, expected.version);
    const std::uint32_t count = rmpp::segment_count(message);
    ASSERT_EQ(count, expected.segments);
    for (std::uint32_t number = 1; number <= count; ++number) {
      const Buffer packet = segment_of(message, number);
      EXPECT_EQ(packet.size(), expected.packet_bytes);
      EXPECT_EQ(packet[26], 1 | (number == 1 ? 2 : 0) | (number == count ? 4 : 0));
      EXPECT_EQ(field_of(packet, H::payload_length), number == 1       ? expected.first_length
                                                     : number == count ? expected.last_length
                                                                       : 0);
    }
    const Buffer last = segment_of(message, count);
    EXPECT_TRUE(std::ranges::all_of(Bytes(last).subspan(H::size_bytes + expected.last_length),
                                    std::logical_not()));
  }
}

TEST_F(RmppSender, SendsOneSegmentAndThenWhatEachWindowAllows) {
  start(6);
  EXPECT_EQ(after_ack(1, 3), "2 3");
  EXPECT_EQ(after_ack(3, 100), "4 5 6");
  EXPECT_EQ(story(), "");
  EXPECT_EQ(after_ack(6, 100), "");
  EXPECT_EQ(story(), "success");
}

TEST_F(RmppSender, WaitsWhileTheWindowStaysShut) {
  start(3);
  EXPECT_EQ(after_ack(1, 1), "");
  EXPECT_EQ(after_ack(1, 5), "2 3");
}

TEST_F(RmppSender, SendsNothingTwiceToAPeerThatAcknowledgesEverySegment) {
  start(6);
  EXPECT_EQ(after_ack(1, 4), "2 3 4");
  EXPECT_EQ(after_ack(2, 5), "5");
  EXPECT_EQ(after_ack(3, 6), "6");
}

TEST_F(RmppSender, GoesBackToTheFirstUnacknowledgedSegmentOnTimeout) {
  start(6, {0ms, 1});
  after_ack(1, 4);
  after_ack(2, 5);
  pass(2s);
  EXPECT_EQ(said(), "3 4 5");
}

TEST_F(RmppSender, RepairsAReportedGapAtOnceButNotForEver) {
  start(6);
  after_ack(1, 6);
  for (int repeat = 0; repeat < 8; ++repeat) EXPECT_EQ(after_ack(3, 6), "4");
  EXPECT_EQ(after_ack(3, 6), "");
}

TEST_F(RmppSender, WaitsForAnAckAsLongAsItsTimeoutUpToTwoSeconds) {
  for (const auto& [timeout, wait] : {std::pair{300ms, 300ms}, {0ms, 2000ms}, {5000ms, 2000ms}}) {
    start(2, {timeout});
    EXPECT_EQ(engine.next_deadline() - now, wait);
    must(engine.cancel(id));
  }
}

TEST_F(RmppSender, AbortsWith126WhenOutOfRetries) {
  start(3, {300ms, 1});
  pass(300ms);
  EXPECT_EQ(said(), "1");
  pass(300ms);
  const Buffer abort = sent_one();
  EXPECT_EQ(in_words({abort}), "ABORT(126)");
  EXPECT_EQ(field_of(abort, MadHeader::method), Method::set);
  EXPECT_EQ(story(), "timed_out(126)");
}

TEST_F(RmppSender, ProgressRefillsTheRetries) {
  start(3, {300ms, 1});
  pass(300ms);
  sent();
  after_ack(1, 2);
  pass(300ms);
  EXPECT_EQ(said(), "2");
}

TEST_F(RmppSender, IgnoresAStaleAck) {
  start(9);
  after_ack(1, 4);
  after_ack(4, 6);
  EXPECT_EQ(after_ack(5, 5), "");
  EXPECT_EQ(after_ack(3, 9), "");
  EXPECT_EQ(story(), "");
}

TEST_F(RmppSender, AbortsWith122ForAWindowBelowItsSegment) {
  start(3);
  EXPECT_EQ(after_ack(1, 0), "ABORT(122)");
  EXPECT_EQ(story(), "aborted(122)");
}

TEST_F(RmppSender, AbortsWith123ForAnAckBeyondTheWindowOrTheMessage) {
  start(3);
  EXPECT_EQ(after_ack(2, 9), "ABORT(123)");
  start(3);
  after_ack(1, 9);
  EXPECT_EQ(after_ack(4, 9), "ABORT(123)");
  EXPECT_EQ(story(), "aborted(123) aborted(123)");
}

TEST_F(RmppSender, AbortsWith124ForAnAckWithAStatus) {
  start(3);
  EXPECT_EQ(after({RmppType::ack, RmppStatus{5}, 1, 9}), "ABORT(124)");
  EXPECT_EQ(story(), "aborted(124)");
}

TEST_F(RmppSender, StopOrAbortEndsTheSendAndIsNeverAnswered) {
  for (const rmpp::Control control : {rmpp::termination(RmppStatus::resources_exhausted),
                                      rmpp::termination(RmppStatus::unspecified),
                                      {RmppType::stop, RmppStatus::normal},
                                      {RmppType::abort, RmppStatus{5}}}) {
    start(3);
    EXPECT_EQ(answer_to(with(control_for(first, control), H::last, true)), "");
  }
  EXPECT_EQ(story(), "aborted(1) aborted(127) aborted(124) aborted(124)");
}

TEST_F(RmppSender, AckFindsAResponseWhoseAgentDoesNotOwnItsMethod) {
  start(2, {}, Method::get_response);
  EXPECT_EQ(answer_to(control_for(first, rmpp::ack(1, 9)), {.lid = Lid{8}}), "");
  EXPECT_EQ(after_ack(1, 9), "2");
  EXPECT_EQ(after_ack(2, 9), "");
  EXPECT_EQ(story(), "success");
  EXPECT_EQ(after_ack(2, 9), "") << "a stray ACK looks like a Get, and must not be answered as one";
}

TEST_F(RmppSender, MessageWithoutActiveLeavesAsOneMadWithNoRmppFields) {
  send(agent, with(make_mad(Method::get_response, 1), H::segment, 9), {});
  EXPECT_EQ(sent_one(), make_mad(Method::get_response, 1));
}

TEST_F(RmppSender, LongTransferDoesNotHoldUpOtherSends) {
  start(4);
  receive(control_for(first, rmpp::ack(1, 9)));
  send(agent, make_mad(Method::get, 2));
  EXPECT_EQ(said(), "2 plain 3 4");
}

TEST_F(RmppSender, DoubleSidedRequesterSendsAckZeroForEachFinalAck) {
  start(1, {500ms});
  receive(control_for(first, rmpp::ack(1, 1)));
  const Buffer turn = sent_one();
  EXPECT_EQ(in_words({turn}), "ACK(0,1)");
  EXPECT_EQ(field_of(turn, MadHeader::method), Method::set);
  EXPECT_EQ(after_ack(1, 1), "ACK(0,1)");
  EXPECT_EQ(story(), "");
  pass(500ms);
  EXPECT_EQ(story(), "timed_out");
}

TEST_F(RmppSender, ResponseStandsInForALostFinalAck) {
  start(1, {500ms, 3});
  const Buffer response = make_message(Method::get_response, field_of(first, MadHeader::tid), 300);
  EXPECT_EQ(answer_to(segment_of(response, 1)), "ACK(1,65)");
  EXPECT_EQ(answer_to(segment_of(response, 2)), "ACK(2,65)");
  EXPECT_EQ(story(), "message success");
}

TEST_F(RmppSender, AcknowledgedRequestIsRetriedIfNoResponseComes) {
  start(3, {500ms, 1});
  after_ack(1, 65);
  after_ack(3, 65);
  pass(500ms);
  EXPECT_EQ(said(), "1");
  EXPECT_EQ(after_ack(3, 65), "ACK(0,1)")
      << "a peer that still remembers the request repeats its final ACK";
  pass(500ms);
  EXPECT_EQ(story(), "timed_out");
}

struct RmppReceiver : testing::Test, Transfer {
  explicit RmppReceiver(const EngineOptions& options = {}) : Transfer(options) {}

  Buffer segment(std::uint32_t number) const { return segment_of(message, number); }
  Buffer unannounced() const { return with(segment(1), H::payload_length, 0); }
  std::string after(std::uint32_t number) { return answer_to(segment(number)); }

  /// Makes `message` the response to a request of ours.
  SendId ask(const SendOptions& options) {
    const SendId id = send(agent, make_mad(Method::get, 1), options);
    message = make_message(Method::get_response, field_of(sent_one(), MadHeader::tid), 1024);
    return id;
  }

  Buffer message = make_message(Method::set, 1, 1024);  // Five segments.
};

TEST_F(RmppReceiver, AcknowledgesTheFirstSegmentEachWindowEdgeAndTheLast) {
  message = make_message(Method::set, 1, 140 * per_segment - 9);
  for (std::uint32_t number = 1; number <= 140; ++number) receive(segment(number));
  EXPECT_EQ(said(), "ACK(1,65) ACK(65,129) ACK(129,193) ACK(140,193)");
  expect_delivered(message);
}

TEST_F(RmppReceiver, AckIsTheHeaderWithTheResponseBitFlipped) {
  message = make_message(Method::set, 1, 0);
  receive(with(segment(1), H::response_time, 14));
  Buffer expected = make_mad(Method{0x82}, 1);
  std::ranges::copy(std::array<std::uint8_t, 12>{1, 2, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1},
                    &expected[24]);
  EXPECT_EQ(sent_one(), expected);
  expect_delivered(message);
}

TEST_F(RmppReceiver, AcceptsAnUnknownLength) {
  receive(unannounced());
  for (const std::uint32_t number : {2, 3, 4, 5}) receive(segment(number));
  expect_delivered(message);
}

TEST_F(RmppReceiver, KeepsEarlySegmentsAndReportsEachGapOnce) {
  after(1);
  EXPECT_EQ(after(3), "ACK(1,65)");
  EXPECT_EQ(after(5), "");
  EXPECT_EQ(after(2), "ACK(3,65)");
  EXPECT_EQ(after(4), "ACK(5,65)");
  expect_delivered(message);
}

TEST_F(RmppReceiver, RepeatsAckOnlyForASegmentThatItHasAcknowledged) {
  after(1);
  after(2);
  EXPECT_EQ(after(2), "");
  EXPECT_EQ(after(1), "ACK(2,65)");
  EXPECT_EQ(dropped(Drop::rmpp_repeated), 2);
}

TEST_F(RmppReceiver, DropsASegmentBeyondTheWindowOrOfNoTransfer) {
  message = make_message(Method::set, 1, 100 * per_segment);
  EXPECT_EQ(after(2), "");
  EXPECT_EQ(dropped(Drop::rmpp_no_transfer), 1);
  after(1);
  EXPECT_EQ(after(66), "");
  EXPECT_EQ(after(65), "ACK(1,65)");
}

TEST_F(RmppReceiver, LingersTenSecondsToRepeatTheFinalAck) {
  for (const std::uint32_t number : {1, 2, 3, 4, 5}) after(number);
  events();
  pass(9999ms);
  EXPECT_EQ(after(5), "ACK(5,65)");
  EXPECT_EQ(after(1), "ACK(5,65)");
  EXPECT_EQ(story(), "");
  pass(1ms);
  EXPECT_EQ(after(5), "");
  EXPECT_EQ(engine.transfer_count(), 0);
}

TEST_F(RmppReceiver, RemindsASilentSenderLessAndLessOften) {
  after(1);
  after(2);
  for (const auto wait : {50ms, 50ms, 100ms, 200ms}) {
    pass(wait - 1ms);
    EXPECT_EQ(said(), "");
    pass(1ms);
    EXPECT_EQ(said(), "ACK(2,65)");
  }
}

TEST_F(RmppReceiver, AbortsWith118AfterFortySeconds) {
  after(1);
  pass(39s);
  after(2);
  pass(999ms);
  sent();
  pass(1ms);
  EXPECT_EQ(said(), "ABORT(118)");
  EXPECT_EQ(engine.transfer_count(), 0);
}

TEST_F(RmppReceiver, AbortsWith119WhenLastDisagreesWithTheAnnouncedLength) {
  for (const Buffer& wrong :
       {with(segment(5), H::payload_length, 163), with(segment(5), H::last, false),
        with(segment(5), H::segment, 4), with(segment(4), H::segment, 6)}) {
    after(1);
    EXPECT_EQ(answer_to(wrong), "ABORT(119)");
    EXPECT_EQ(engine.transfer_count(), 0);
  }
  EXPECT_EQ(story(), "");
}

TEST_F(RmppReceiver, AbortsWith119ForALastLengthThatNoSegmentCouldHave) {
  for (const std::uint32_t length : {0, 3, 221, 5000}) {
    answer_to(unannounced());
    EXPECT_EQ(answer_to(with(segment(5), H::payload_length, length)), "ABORT(119)");
    EXPECT_EQ(answer_to(with(with(segment(1), H::last, true), H::payload_length, length)),
              "ABORT(119)");
  }
}

TEST_F(RmppReceiver, AbortsWith119ForALastBeforeASegmentThatItHolds) {
  answer_to(unannounced());
  after(4);
  EXPECT_EQ(answer_to(with(segment(5), H::segment, 3)), "ABORT(119)");
}

TEST_F(RmppReceiver, AbortsWith120WhenFirstAndTheNumberDisagree) {
  EXPECT_EQ(answer_to(with(segment(1), H::first, false)), "ABORT(120)");
  EXPECT_EQ(answer_to(with(segment(2), H::first, true)), "ABORT(120)");
  EXPECT_EQ(answer_to(with(segment(1), H::segment, 0)), "ABORT(120)");
}

TEST_F(RmppReceiver, AbortsWith121ForAnUnknownType) {
  EXPECT_EQ(answer_to(with(segment(1), H::type, RmppType{9})), "ABORT(121)");
}

TEST_F(RmppReceiver, AbortsWith124ForDataWithAStatus) {
  after(1);
  EXPECT_EQ(answer_to(with(segment(2), H::status, RmppStatus{1})), "ABORT(124)");
  EXPECT_EQ(engine.transfer_count(), 0);
}

TEST_F(RmppReceiver, AbortsWith125InVersionOneForAnotherVersion) {
  receive(with(segment(1), H::version, 2));
  const Buffer abort = sent_one();
  EXPECT_EQ(in_words({abort}), "ABORT(125)");
  EXPECT_EQ(field_of(abort, H::version), 1);
}

TEST_F(RmppReceiver, SendersAbortFreesTheTransferAtOnce) {
  after(1);
  EXPECT_EQ(answer_to(control_for(message, rmpp::termination(RmppStatus::too_many_retries),
                                  rmpp::HeaderOf::own_message)),
            "");
  EXPECT_EQ(engine.transfer_count(), 0);
}

TEST_F(RmppReceiver, KeepsTwoPeersWithOneTidApart) {
  const Buffer other = make_message(Method::set, 1, 300);
  after(1);
  receive(segment_of(other, 1), {.lid = Lid{8}});
  receive(segment_of(other, 2), {.lid = Lid{8}});
  expect_delivered(other);
  for (const std::uint32_t number : {2, 3, 4, 5}) after(number);
  expect_delivered(message);
}

TEST_F(RmppReceiver, DifferentFirstSegmentStartsTheTransferAfresh) {
  after(1);
  after(2);
  message = make_message(Method::set, 1, 300);
  EXPECT_EQ(after(1), "ACK(1,65)");
  after(2);
  expect_delivered(message);
}

TEST_F(RmppReceiver, DoubleSidedResponderStartsWithTheWindowOfAckZero) {
  for (const std::uint32_t number : {1, 2, 3, 4, 5}) after(number);
  EXPECT_EQ(answer_to(control_for(message, rmpp::ack(0, 3), rmpp::HeaderOf::own_message)), "");
  send(agent, make_message(Method::get_response, 1, 1024), {});
  EXPECT_EQ(said(), "1 2 3");
}

TEST_F(RmppReceiver, DoubleSidedResponderStartsWithOneWithoutAckZero) {
  for (const std::uint32_t number : {1, 2, 3, 4, 5}) after(number);
  send(agent, make_message(Method::get_response, 1, 1024), {});
  EXPECT_EQ(said(), "1");
}

TEST_F(RmppReceiver, ResponseThatMakesProgressKeepsItsRequestAlive) {
  ask({100ms});
  for (const std::uint32_t number : {1, 2, 3, 4, 5}) {
    pass(99ms);
    after(number);
  }
  EXPECT_EQ(story(), "message success");
}

TEST_F(RmppReceiver, ResponseThatStallsTimesOutWithoutAskingAgain) {
  ask({100ms, 1});
  after(1);
  pass(200ms);
  EXPECT_EQ(said().find("plain"), std::string::npos);
  EXPECT_EQ(story(), "timed_out");
  EXPECT_EQ(engine.transfer_count(), 0);
}

TEST_F(RmppReceiver, AbortedResponseEndsItsRequest) {
  ask({100ms, 3});
  after(1);
  EXPECT_EQ(answer_to(with(segment(5), H::payload_length, 9)), "ABORT(119)");
  EXPECT_EQ(story(), "aborted(119)");
}

TEST_F(RmppReceiver, CancelFreesAPartialResponse) {
  const SendId id = ask({100ms});
  after(1);
  must(engine.cancel(id));
  EXPECT_EQ(engine.transfer_count(), 0);
  EXPECT_EQ(after(1), "");
  EXPECT_EQ(story(), "cancelled");
  EXPECT_EQ(dropped(Drop::unmatched_response), 1);
}

TEST_F(RmppReceiver, ResponseRepeatsItsFinalAckAndGivesWayWhenTheTidIsUsedAgain) {
  for (int round = 0; round < 2; ++round) {
    ask({100ms});
    for (const std::uint32_t number : {1, 2, 3, 4, 5}) after(number);
    EXPECT_EQ(after(1), "ACK(5,65)");
    EXPECT_EQ(story(), "message success");
  }
}

TEST_F(RmppReceiver, AcceptsAPlainReplyWhateverItsRmppFieldsHold) {
  ask({100ms});
  EXPECT_EQ(answer_to(with(segment(2), H::active, false)), "");
  EXPECT_EQ(story(), "message success");
}

TEST_F(RmppReceiver, DeregistrationDropsPartialTransfersWithoutAWord) {
  receive(segment(1));
  must(engine.unregister_agent(agent));
  EXPECT_EQ(said(), "");
  EXPECT_EQ(engine.transfer_count(), 0);
  EXPECT_EQ(engine.next_deadline(), never);
}

TEST_F(RmppReceiver, UnclaimedTransferGetsOnePlainUnsupportedReply) {
  message = make_message(Method::get, 1, 1024);
  EXPECT_EQ(after(1), "plain");
  EXPECT_EQ(after(2), "");
}

struct RmppLimits : RmppReceiver {
  RmppLimits()
      : RmppReceiver({.limits = {.transfers = 3,
                                 .transfers_per_peer = 2,
                                 .reassembly_bytes = 1200,
                                 .reassembly_bytes_per_peer = 1000,
                                 .lingering_transfers = 2}}) {}

  std::string opening(std::uint64_t tid, unsigned lid, std::size_t data_bytes = 300) {
    return answer_to(segment_of(make_message(Method::set, tid, data_bytes), 1), {.lid = Lid{lid}});
  }
};

TEST_F(RmppLimits, StopsAnAnnouncedLengthThatIsTooLargeAtOnce) {
  EXPECT_EQ(after(1), "STOP(1)");
  EXPECT_EQ(engine.transfer_count(), 0);
}

TEST_F(RmppLimits, StopsAnUnknownLengthWhenItGrowsTooLarge) {
  answer_to(unannounced());
  for (const std::uint32_t number : {2, 3, 4}) EXPECT_EQ(after(number), "");
  EXPECT_EQ(after(5), "STOP(1)");
}

TEST_F(RmppLimits, StopsTooManyTransfersOfOnePeerAndOfAll) {
  EXPECT_EQ(opening(1, 7), "ACK(1,65)");
  EXPECT_EQ(opening(2, 7), "ACK(1,65)");
  EXPECT_EQ(opening(3, 7), "STOP(1)");
  EXPECT_EQ(opening(3, 8), "ACK(1,65)");
  EXPECT_EQ(opening(3, 9), "STOP(1)");
}

TEST_F(RmppLimits, CountsTheBytesThatHaveComeAndNotThoseAnnounced) {
  EXPECT_EQ(opening(1, 7, 900), "ACK(1,65)");
  EXPECT_EQ(opening(1, 8, 900), "ACK(1,65)");
  EXPECT_EQ(opening(1, 9, 900), "STOP(1)");
}

TEST_F(RmppLimits, ForgetsTheOldestFinishedTransferFirst) {
  for (const std::uint64_t tid : {1, 2, 3}) opening(tid, 7, 10);
  events();
  opening(3, 7, 10);
  EXPECT_EQ(story(), "");
  opening(1, 7, 10);
  EXPECT_EQ(story(), "message");
}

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
