// madloom's engine at one end, sending and receiving raw segments, against the port's own RMPP at
// the other. In the guest, that is the kernel's.

#include <set>

#include "madloom/client/mad_server.hpp"
#include "madloom/engine/engine.hpp"
#include "ports/port_pair.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;

/// An engine whose wire is an agent that does its own RMPP. It has one agent.
class EngineOverRawAgent final : public MadPort {
 public:
  explicit EngineOverRawAgent(MadPort& wire) : wire_(wire) {}

  Result<AgentId> register_agent(const AgentSpec& spec) override {
    number_ = must(engine.register_agent(spec));
    AgentSpec raw_spec = spec;
    raw_spec.rmpp = RmppMode::user;
    raw_agent_ = must(wire_.register_agent(raw_spec));
    return raw_agent_;
  }
  Result<void> unregister_agent(AgentId agent) override { return wire_.unregister_agent(agent); }

  Result<void> send(AgentId, const Address& to, Bytes message,
                    const SendOptions& options) override {
    must(engine.send(number_, to, message, options, now()));
    return {};
  }

  Result<std::optional<Received>> receive() override {
    engine.handle_timeout(now());
    transmit();
    while (const auto packet = must(wire_.receive())) {
      Buffer bytes(packet->bytes.begin(), packet->bytes.end());
      if (is_lost(bytes, lost_coming_in)) continue;
      // The port below put its own agent's number in our requests.
      Editor<MadHeader> header(bytes);
      if (is_response(View<MadHeader>(bytes))) header.set(MadHeader::tid_high, raw(number_));
      engine.handle_packet({packet->address, 1, bytes}, now());
      transmit();
    }
    while (const auto event = engine.poll_event()) {
      if (event->kind == Event::Kind::completion && event->outcome == Outcome::success) continue;
      return Received{raw_agent_, event->outcome, event->rmpp_status, event->peer, event->bytes};
    }
    return std::nullopt;
  }

  Result<void> wait(TimePoint deadline) override { return wire_.wait(deadline); }
  void cancel(AgentId, MgmtClass, std::uint32_t) override {}
  int fd() const override { return wire_.fd(); }
  TimePoint now() const override { return wire_.now(); }
  Result<PortStatus> status() override { return wire_.status(); }

  /// Packets to drop, once each, by type and segment number.
  using Losses = std::set<std::pair<RmppType, std::uint32_t>>;
  Losses lost_going_out;
  Losses lost_coming_in;
  Engine engine;

 private:
  static bool is_lost(Bytes packet, Losses& losses) {
    const View<RmppHeader> header(packet);
    return losses.erase({header[RmppHeader::type], header[RmppHeader::segment]}) != 0;
  }

  void transmit() {
    while (const auto packet = engine.poll_transmit()) {
      if (!is_lost(packet->bytes, lost_going_out)) {
        must(wire_.send(raw_agent_, packet->peer, packet->bytes, {}));
      }
      engine.handle_transmit_done(packet->send, now());
    }
  }

  MadPort& wire_;
  AgentNumber number_{};
  AgentId raw_agent_{};
};

enum class Asker : std::uint8_t { engine, peer };

/// Each exchange is double-sided: an RMPP Set, echoed by an RMPP GetResp.
struct RmppPeer : PortPair, testing::WithParamInterface<Asker> {
  RmppPeer() {
    echo = must(MadServer::start(
        answering, {test_service, {Method::set}},
        [](const Incoming& request) { return request.reply(request.data(), Framing::rmpp); }));
  }

  void expect_echo(std::size_t size) {
    const Buffer data = counting_bytes(size);
    auto call = channel.call({.service = test_service,
                              .to = engine_asks ? to_far : to_near,
                              .method = Method::set,
                              .framing = Framing::rmpp},
                             data);
    call.start();
    run_while([&] { return !call.is_done(); });
    EXPECT_TRUE(must(call.take()) == data) << size;
    run_while([&] { return ours.engine.send_count() > 0; });
    EXPECT_EQ(echo->stats().last_failure.message, "");
  }

  void run_while(const std::function<bool()>& is_waiting) {
    while (is_waiting()) {
      must(asking.step(asking.now()));
      must(answering.step(answering.now()));
      must(ours.wait(ours.now() + 1ms));
    }
  }

  EngineOverRawAgent ours{*near};
  const bool engine_asks = GetParam() == Asker::engine;
  Requester asking{engine_asks ? ours : *far};
  Requester answering{engine_asks ? *far : ours};
  Channel channel{asking, {.timeout = 30s, .retries = 3}};
  std::unique_ptr<MadServer> echo;
};

TEST_P(RmppPeer, CarriesOneByteToAMegabyte) {
  for (const std::size_t size : {1, 215, 216, 217, 65 * 216, 65 * 216 + 1, 1 << 20}) {
    expect_echo(size);
  }
  EXPECT_EQ(ours.engine.stats().transfers_sent, 7);
  EXPECT_EQ(ours.engine.stats().transfers_received, 7);
}

TEST_P(RmppPeer, RecoversFromDroppedSegmentsAndAcks) {
  ours.lost_going_out = {{RmppType::data, 30}, {RmppType::data, 93}, {RmppType::ack, 1}};
  ours.lost_coming_in = {{RmppType::data, 40}, {RmppType::ack, 0}};
  expect_echo(93 * 216);
  EXPECT_THAT(ours.lost_going_out, testing::IsEmpty());
  EXPECT_FALSE(ours.lost_coming_in.contains({RmppType::data, 40}));
  // Only a responder gets the ACK that turns a double-sided transfer round.
  EXPECT_EQ(ours.lost_coming_in.empty(), !engine_asks);
}

INSTANTIATE_TEST_SUITE_P(, RmppPeer, testing::Values(Asker::engine, Asker::peer),
                         [](const auto& test) {
                           return test.param == Asker::engine ? "EngineAsks" : "PeerAsks";
                         });

}  // namespace
}  // namespace madloom
