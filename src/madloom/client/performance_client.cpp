#include "madloom/client/performance_client.hpp"

#include <unordered_map>

#include "madloom/async/task_group.hpp"
#include "madloom/wire/class_port_info.hpp"

namespace madloom {
namespace {

template <class Counters>
Counters selecting(unsigned port) {
  Counters counters;
  return counters.set(Counters::port_select, port);
}

Failure refuse_port(unsigned port) {
  return fail(std::errc::invalid_argument, "port {} is above the highest number, 255", port);
}

}  // namespace

struct PerformanceClient::Node {
  enum class State : std::uint8_t { unknown, probing, known };

  explicit Node(Scheduler& scheduler) : probed(scheduler) {}

  void forget() {
    if (state == State::known) state = State::unknown;
  }

  State state = State::unknown;
  Result<PerformanceCapabilities> capabilities;  // The result of the last probe.
  Address address;
  Signal probed;
};

struct PerformanceClient::Nodes {
  explicit Nodes(Scheduler& scheduler) : probes(scheduler) {}

  std::unordered_map<Lid, Node> by_lid;  // Tasks hold references, so nothing is ever erased.
  // A probe serves every reader of its node, so it must survive the one that started it.
  TaskGroup probes;
};

PerformanceClient::PerformanceClient(Requester& requester, const ChannelOptions& options)
    : channel_(requester, options), nodes_(std::make_unique<Nodes>(requester)) {}

PerformanceClient::~PerformanceClient() = default;

Task<Result<PerformanceCapabilities>> PerformanceClient::capabilities(Lid lid) {
  Node& node = nodes_->by_lid.try_emplace(lid, channel_.requester()).first->second;
  if (node.state == Node::State::unknown) {
    node.state = Node::State::probing;
    nodes_->probes.spawn(probe(lid, node));
  }
  if (node.state == Node::State::probing) co_await node.probed.wait();
  co_return node.capabilities;
}

Task<> PerformanceClient::probe(Lid lid, Node& node) {
  Exchange exchange = prepare(Method::get, schema_for<ClassPortInfo>, lid, {});
  const auto info = attribute_of<ClassPortInfo>(co_await exchange);
  if (info) {
    node.capabilities = PerformanceCapabilities{(*info)[ClassPortInfo::capability_mask],
                                                (*info)[ClassPortInfo::capability_mask2]};
  } else if (info.error().code == std::errc::not_supported) {
    node.capabilities = PerformanceCapabilities{};  // Every agent has the basic counters.
  } else {
    node.capabilities = fail(info.error());
  }
  node.state = node.capabilities ? Node::State::known : Node::State::unknown;
  node.address = exchange.address();
  node.probed.notify_all();
}

Task<Result<PortReading>> PerformanceClient::read(Lid lid, unsigned port) {
  if (port > all_ports) co_return refuse_port(port);
  const auto offered = co_await capabilities(lid);
  if (!offered) co_return fail(offered.error());
  PortReading reading;
  if (offered->has_extended_traffic()) {
    const auto selection = selecting<PortCountersExtended>(port);
    const auto extended = co_await get(lid, selection);
    if (!extended) co_return port_failure(lid, port, extended.error());
    reading.take(*extended, *offered);
  }
  if (!offered->has_extended_errors()) {
    const auto selection = selecting<PortCounters>(port);
    const auto basic = co_await get(lid, selection);
    if (!basic) co_return port_failure(lid, port, basic.error());
    reading.take(*basic, *offered);
  }
  co_return reading;
}

Task<Result<void>> PerformanceClient::reset(Lid lid, unsigned port) {
  if (port > all_ports) co_return refuse_port(port);
  const auto offered = co_await capabilities(lid);
  if (!offered) co_return fail(offered.error());
  const auto bit_if = [&](std::uint32_t capability, std::uint32_t bits) {
    return (offered->mask & capability) != 0 ? bits : 0;
  };
  const std::uint32_t optional = bit_if(performance_capability::xmit_wait, 0x1) |
                                 bit_if(performance_capability::qp1_dropped, 0x2);
  auto basic = selecting<PortCounters>(port);
  basic.set(PortCounters::counter_select, 0xFFFF).set(PortCounters::counter_select2, optional);
  if (const auto done = co_await set(lid, basic); !done) {
    co_return port_failure(lid, port, done.error());
  }
  if (!offered->has_extended_traffic()) co_return Result<void>();
  // Twelve error counters, and then the optional ones.
  const std::uint32_t errors = offered->has_extended_errors() ? 0x0FFF + optional * 0x1000 : 0;
  auto extended = selecting<PortCountersExtended>(port);
  extended
      .set(PortCountersExtended::counter_select,
           0x0F | bit_if(performance_capability::extended_width, 0xF0))
      .set(PortCountersExtended::counter_select2, errors);
  if (const auto done = co_await set(lid, extended); !done) {
    co_return port_failure(lid, port, done.error());
  }
  co_return Result<void>();
}

void PerformanceClient::forget_nodes() {
  for (auto& entry : nodes_->by_lid) entry.second.forget();
}

Failure PerformanceClient::port_failure(Lid lid, unsigned port, Error error) {
  // The LID may be another node's by now, or the redirection stale.
  nodes_->by_lid.at(lid).forget();
  error.message = fmt::format("port {}: {}", port, error.message);
  return fail(std::move(error));
}

Exchange PerformanceClient::prepare(Method method, const Schema& schema, Lid lid, Bytes data) {
  Request request = request_for({MgmtClass::performance}, method, schema);
  const auto node = nodes_->by_lid.find(lid);
  const bool is_known = node != nodes_->by_lid.end() && node->second.state == Node::State::known;
  const Result<Address> address =
      is_known ? Result<Address>(node->second.address) : channel_.requester().address_of(lid);
  request.to = address.value_or(Address{.lid = lid});
  return {channel_, request, data, [&](MutableBytes) -> Result<void> {
            if (!address) return fail(address.error());
            return {};
          }};
}

}  // namespace madloom
