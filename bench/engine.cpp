// The engine alone, with no fabric and no clock. bench/compare.py turns these into ratios.

#include "madloom/engine/engine.hpp"

#include <cstring>

#include <benchmark/benchmark.h>

#include "support/allocations.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t transfer_bytes = std::size_t{16} << 20;
constexpr std::size_t segment_bytes = 200;
const Address peer{.lid = Lid{1}};
const AgentSpec sa_agent{MgmtClass::subnet_administration, 2, RmppMode::stack, 0, {Method::set}};

Buffer make_message(std::size_t size) {
  Buffer message(size, 1);
  MadHeader{}
      .set(MadHeader::base_version, BaseVersion::infiniband)
      .set(MadHeader::mgmt_class, sa_agent.mgmt_class)
      .set(MadHeader::class_version, sa_agent.class_version)
      .set(MadHeader::method, Method::set)
      .copy_to(message);
  Editor<RmppHeader>(message).set(RmppHeader::active, size > ib_mad_bytes);
  return message;
}

// Each turn sends one request and answers the oldest, so the number outstanding stays the same.
void requests(benchmark::State& state) {
  Engine engine;
  const AgentNumber agent = engine.register_agent(sa_agent).value();
  const auto outstanding = static_cast<std::uint32_t>(state.range());
  Buffer request = make_message(ib_mad_bytes);
  Buffer response = request;
  Editor<MadHeader>(response)
      .set(MadHeader::method, Method::get_response)
      .set(MadHeader::tid_high, raw(agent));
  TimePoint now;
  std::uint32_t tid = 0;
  const auto turn = [&] {
    Editor<MadHeader>(request).set(MadHeader::tid_low, ++tid);
    engine.send(agent, peer, request, {1s}, now += 1us).value();
    engine.handle_transmit_done(engine.poll_transmit()->send, now);
    if (tid <= outstanding) return;
    Editor<MadHeader>(response).set(MadHeader::tid_low, tid - outstanding);
    engine.handle_packet({peer, 1, response}, now);
    while (engine.poll_event()) {
    }
    benchmark::DoNotOptimize(engine.next_deadline());
  };
  while (tid < 3 * outstanding) turn();

  const std::size_t before = allocation_count();
  while (state.KeepRunning()) turn();
  const std::size_t allocations = allocation_count() - before;
  state.counters["allocations"] = static_cast<double>(allocations);
  if (engine.send_count() != outstanding) state.SkipWithError("a response was not matched");
}
BENCHMARK(requests)->Arg(16)->Arg(65'536);

void rmpp_transfer(benchmark::State& state) {
  Engine sender;
  Engine receiver;
  const AgentNumber agent = sender.register_agent(sa_agent).value();
  receiver.register_agent(sa_agent).value();
  Buffer message =
      make_message(transport_header_bytes(sa_agent.mgmt_class) + (state.range() << 20));
  const auto carry = [](Engine& from, Engine& to) {
    while (const auto transmit = from.poll_transmit()) to.handle_packet(*transmit, {});
  };
  std::uint32_t tid = 0;
  const auto transfer = [&] {
    Editor<MadHeader>(message).set(MadHeader::tid_low, ++tid);
    sender.send(agent, peer, message, {}, {}).value();
    while (!sender.poll_event()) {
      carry(sender, receiver);
      carry(receiver, sender);
    }
    const auto delivered = receiver.poll_event();
    if (!delivered || delivered->bytes.size() != message.size())
      state.SkipWithError("it did not arrive");
    receiver.poll_event();
  };
  // A virtual machine's first touch of a page is its host's work, and many times slower.
  transfer();
  while (state.KeepRunning()) transfer();
}
BENCHMARK(rmpp_transfer)->Arg(16)->Arg(48)->Arg(480);  // MiB.

void memcpy_in_pieces(benchmark::State& state) {
  const Buffer source(transfer_bytes, 1);
  Buffer target(transfer_bytes, 2);
  while (state.KeepRunning()) {
    for (std::size_t offset = 0; offset + segment_bytes <= transfer_bytes;
         offset += segment_bytes) {
      std::memcpy(&target[offset], &source[offset], segment_bytes);
      benchmark::ClobberMemory();
    }
  }
}
BENCHMARK(memcpy_in_pieces);

}  // namespace
}  // namespace madloom
