// The contract of MadPort, for every kind of port.

#include <poll.h>

#include "ports/port_pair.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;

struct Message : Received {
  Buffer copy;

  View<MadHeader> header() const { return View<MadHeader>(copy); }
  Buffer data() const { return {copy.begin() + VendorHeader::size_bytes, copy.end()}; }
};

AgentSpec spec_for(MethodMask methods = {}) {
  return {test_service.mgmt_class, 1, RmppMode::stack, test_service.oui, methods};
}

Buffer with_data(Buffer header, const Buffer& data, Framing framing) {
  const Frame frame = frame_for(View<MadHeader>(header), data.size(), framing);
  header.resize(frame.data_offset);
  header.insert(header.end(), data.begin(), data.end());
  header.resize(frame.size_bytes);
  write_framing(header, frame);
  return header;
}

Buffer request(std::uint32_t tid, Method method = Method::get) {
  Buffer mad(ib_mad_bytes);
  Editor<MadHeader>(mad)
      .set(MadHeader::base_version, BaseVersion::infiniband)
      .set(MadHeader::mgmt_class, test_service.mgmt_class)
      .set(MadHeader::class_version, 1)
      .set(MadHeader::method, method)
      .set(MadHeader::tid_low, tid);
  Editor<VendorHeader>(mad).set(VendorHeader::oui, test_service.oui);
  return mad;
}

Buffer response_to(const Message& asked, MadStatus status = MadStatus::ok) {
  Buffer mad = asked.copy;
  turn_into_response(mad, status);
  return mad;
}

struct Conformance : PortPair {
  static std::optional<Message> next(MadPort& port, Duration patience) {
    for (const TimePoint deadline = port.now() + patience;; must(port.wait(deadline))) {
      if (const auto received = must(port.receive())) {
        return Message{*received, Buffer(received->bytes.begin(), received->bytes.end())};
      }
      if (port.now() >= deadline) return std::nullopt;
    }
  }
  static Message expect(MadPort& port) { return next(port, 20s).value(); }
  static bool is_quiet(MadPort& port) { return !next(port, 50ms); }

  void ask(const Buffer& mad, SendOptions options = {20s}) {
    must(near->send(client, to_far, mad, options));
  }
  void answer(const Message& asked, const Buffer& mad) {
    must(far->send(server, asked.address, mad, {}));
  }

  AgentId client = must(near->register_agent(spec_for()));
  AgentId server = must(far->register_agent(spec_for({Method::get, Method::set})));
};

TEST_F(Conformance, ResponseReachesTheAgentThatAskedWithItsLowTid) {
  const AgentId other = must(near->register_agent(spec_for()));
  must(near->send(other, to_far, request(7), {20s}));
  const Message asked = expect(*far);
  EXPECT_EQ(asked.agent, server);
  EXPECT_EQ(asked.address.qpn, 1);
  answer(asked, response_to(asked));
  const Message answered = expect(*near);
  EXPECT_EQ(answered.agent, other);
  EXPECT_EQ(answered.outcome, Outcome::success);
  EXPECT_EQ(answered.header()[MadHeader::tid_low], 7);
  EXPECT_EQ(answered.copy, response_to(asked));
}

TEST_F(Conformance, EachAgentHasItsOwnHighTid) {
  ask(request(1), {});
  must(near->send(must(near->register_agent(spec_for())), to_far, request(2), {}));
  const Message first = expect(*far);
  EXPECT_NE(first.header()[MadHeader::tid_high], expect(*far).header()[MadHeader::tid_high]);
}

TEST_F(Conformance, UnansweredRequestIsRepeatedAndThenTimesOutOnce) {
  const TimePoint start = near->now();
  ask(request(7), {40ms, 2});
  const Message failure = expect(*near);
  EXPECT_GE(near->now() - start, 100ms);
  EXPECT_EQ(failure.outcome, Outcome::timed_out);
  EXPECT_EQ(failure.agent, client);
  EXPECT_EQ(failure.copy.size(), MadHeader::size_bytes);
  EXPECT_EQ(failure.header()[MadHeader::tid_low], 7);
  const Message first = expect(*far);
  EXPECT_EQ(expect(*far).copy, first.copy);
  EXPECT_EQ(expect(*far).copy, first.copy);
  EXPECT_TRUE(is_quiet(*far));
  answer(first, response_to(first));
  EXPECT_TRUE(is_quiet(*near)) << "a late response is dropped";
}

TEST_F(Conformance, OnlyTheFirstMatchingResponseIsDelivered) {
  ask(request(7));
  const Message asked = expect(*far);
  Buffer stray = response_to(asked);
  Editor<MadHeader>(stray).set(MadHeader::tid_low, 8);
  answer(asked, stray);
  answer(asked, response_to(asked, MadStatus::busy));
  EXPECT_EQ(expect(*near).header()[MadHeader::status], MadStatus::busy);
  answer(asked, response_to(asked));
  EXPECT_TRUE(is_quiet(*near));
}

TEST_F(Conformance, RequestWithoutATimeoutYieldsNothing) {
  ask(request(7), {.retries = 3});
  const Message asked = expect(*far);
  answer(asked, response_to(asked));
  EXPECT_TRUE(is_quiet(*near));
  EXPECT_TRUE(is_quiet(*far));
}

TEST_F(Conformance, TidIsRefusedWhileItsRequestIsUnfinished) {
  ask(request(7));
  EXPECT_EQ(code_of(near->send(client, to_far, request(7), {1s})), std::errc::invalid_argument);
  const Message asked = expect(*far);
  answer(asked, response_to(asked));
  expect(*near);
  EXPECT_TRUE(near->send(client, to_far, request(7), {1s}));
}

TEST_F(Conformance, UnclaimedGetIsAnsweredAsUnsupported) {
  must(far->unregister_agent(server));
  ask(request(7));
  EXPECT_EQ(expect(*near).header()[MadHeader::status], MadStatus::unsupported_attribute);
  ask(request(8, Method::send), {40ms});
  EXPECT_EQ(expect(*near).outcome, Outcome::timed_out);
}

TEST_F(Conformance, MethodHasOneOwnerUntilItsPortCloses) {
  const auto second = open(1);
  EXPECT_EQ(code_of(second->register_agent(spec_for({Method::get}))), std::errc::invalid_argument);
  EXPECT_TRUE(second->register_agent(spec_for({Method::send})));
  far.reset();
  EXPECT_TRUE(second->register_agent(spec_for({Method::get})));
}

TEST_F(Conformance, AgentNumbersAreTheLowestFreeOfThirtyTwo) {
  for (std::uint32_t number = 1; number < max_agents_per_open_port; ++number) {
    EXPECT_EQ(must(near->register_agent(spec_for())), AgentId{number});
  }
  EXPECT_EQ(code_of(near->register_agent(spec_for())), std::errc::not_enough_memory);
  must(near->unregister_agent(AgentId{5}));
  EXPECT_FALSE(near->unregister_agent(AgentId{5}));
  EXPECT_FALSE(near->send(AgentId{5}, to_far, request(1), {}));
  EXPECT_EQ(must(near->register_agent(spec_for())), AgentId{5});
}

TEST_F(Conformance, UnregisteringEndsSendsWithoutAWord) {
  ask(request(7), {300ms});
  must(near->unregister_agent(client));
  EXPECT_FALSE(next(*near, 350ms));
}

TEST_F(Conformance, MessageOfTheWrongSizeIsRefused) {
  Buffer mad = request(7);
  mad.resize(257);
  EXPECT_EQ(code_of(near->send(client, to_far, mad, {})), std::errc::invalid_argument);
  mad.resize(39);
  EXPECT_EQ(code_of(near->send(client, to_far, mad, {})), std::errc::invalid_argument);
}

TEST_F(Conformance, TransfersArriveWholeInBothDirections) {
  std::uint32_t tid = 0;
  for (const std::size_t size : {0, 1, 216, 217, 3000, 100'000}) {
    const Buffer data = counting_bytes(size);
    ask(with_data(request(++tid, Method::set), data, Framing::rmpp));
    const Message asked = expect(*far);
    EXPECT_TRUE(asked.data() == data) << size;
    answer(asked, with_data(response_to(asked), data, Framing::rmpp));
    EXPECT_TRUE(expect(*near).data() == data) << size;
  }
}

TEST_F(Conformance, ManyRequestsAreAnsweredInAnyOrder) {
  std::vector<Message> asked;
  for (std::uint32_t tid = 0; tid < 100; ++tid) ask(request(tid));
  while (asked.size() < 100) asked.push_back(expect(*far));
  for (; !asked.empty(); asked.pop_back()) {
    answer(asked.back(), response_to(asked.back()));
    EXPECT_EQ(expect(*near).header()[MadHeader::tid], asked.back().header()[MadHeader::tid]);
  }
}

TEST_F(Conformance, DescriptorIsReadableWhileSomethingIsQueued) {
  if (kind == "local") {
    EXPECT_EQ(far->fd(), -1);
    return;
  }
  pollfd readable{.fd = far->fd(), .events = POLLIN};
  EXPECT_FALSE(must(far->receive()));
  EXPECT_EQ(poll(&readable, 1, 0), 0);
  ask(request(7));
  EXPECT_EQ(poll(&readable, 1, 20'000), 1);
  EXPECT_TRUE(must(far->receive()));
  EXPECT_FALSE(must(far->receive()));
  EXPECT_EQ(poll(&readable, 1, 0), 0);
}

TEST_F(Conformance, SmpReachesTheLocalNodeUnlessThePortIsEthernet) {
  Client smps(*near);
  const auto info = smps.run(smps.smp.get<NodeInfo>({}));
  if (is_kernel()) {
    EXPECT_THAT(info.error().message, testing::HasSubstr("is an Ethernet port"));
  } else {
    EXPECT_EQ(must(info)[NodeInfo::port_guid], must(near->status()).gid.guid());
  }
}

}  // namespace
}  // namespace madloom
