#include "engine/transfer.hpp"

namespace madloom {
namespace {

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

}  // namespace
}  // namespace madloom
