#include "engine/transfer.hpp"

namespace madloom {
namespace {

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

}  // namespace
}  // namespace madloom
