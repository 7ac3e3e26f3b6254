#include "madloom/client/requester.hpp"

#include <algorithm>
#include <vector>

#include <tsl/robin_map.h>

#include "madloom/client/channel.hpp"

namespace madloom {
namespace {

/// So that a flood of messages cannot starve the timers, or a foreign loop's other work.
constexpr unsigned max_messages_per_step = 256;
/// The watchdog starts a request's clock when it first sees it, so that sending reads no clock.
constexpr Duration watchdog_interval = std::chrono::seconds(1);
constexpr Duration refresh_interval = std::chrono::milliseconds(100);

Failure refuse_reentry() {
  return fail(std::errc::resource_deadlock_would_occur,
              "a task or a handler cannot block on its own port: use co_await");
}

}  // namespace

struct Requester::State {
  struct SharedAgent {
    MgmtClass mgmt_class;
    std::uint32_t oui;
    AgentId id;
  };

  tsl::robin_map<std::uint32_t, Exchange*> in_flight;  // By the low half of the TID.
  std::uint32_t last_tid = 0;
  TimePoint step_time;
  TimePoint watchdog_at;
  std::vector<SharedAgent> agents;
  tsl::robin_map<AgentId, Listener> listeners;
  PortStatus status;
  std::optional<TimePoint> status_read_at;
  TimePoint next_refresh_at = TimePoint::min();
  bool has_unread = false;
  bool is_stepping = false;
};

Requester::Requester(MadPort& port) : port_(port), state_(std::make_unique<State>()) {}

Requester::~Requester() {
  // It fails only if the port is gone, and then so are the agents.
  for (const auto& agent : state_->agents) static_cast<void>(port_.unregister_agent(agent.id));
}

Result<void> Requester::drive(const std::function<void()>& start,
                              const std::function<bool()>& is_done) {
  if (state_->is_stepping) return refuse_reentry();
  struct Starter : Waiter {
    explicit Starter(const std::function<void()>& action) : start(action) {}
    void wake() override { start(); }
    const std::function<void()>& start;
  } starter(start);
  scheduler_.post(starter);
  for (;;) {
    auto stepped = step(now());
    if (is_done()) return {};
    if (!stepped) return stepped;
    if (state_->has_unread) continue;
    if (auto waited = port_.wait(next_deadline()); !waited) return waited;
  }
}

Result<void> Requester::run_until(TimePoint deadline) {
  constexpr auto sleep = [](Scheduler& scheduler, TimePoint until) -> Task<> {
    co_await scheduler.sleep_until(until);
  };
  return run(sleep(scheduler_, deadline));
}

Result<void> Requester::step(TimePoint now) {
  if (state_->is_stepping) return refuse_reentry();
  struct Stepping {
    explicit Stepping(bool& flag) : is_stepping(flag) { is_stepping = true; }
    ~Stepping() { is_stepping = false; }
    bool& is_stepping;
  } stepping(state_->is_stepping);

  state_->step_time = now;
  scheduler_.handle_timeout(now);
  scheduler_.run_ready();
  state_->has_unread = true;
  for (unsigned count = 0; count < max_messages_per_step; ++count) {
    const auto received = port_.receive();
    if (!received) return fail(received.error());
    if (!*received) {
      state_->has_unread = false;
      // Only now is it certain that no answer is waiting to be read.
      if (now >= state_->watchdog_at) run_watchdog(now);
      break;
    }
    dispatch(**received);
    // Before the next receive, so that the awaiter reads its reply in the port's own buffer.
    scheduler_.run_ready();
  }
  return {};
}

TimePoint Requester::next_deadline() const {
  if (state_->has_unread || scheduler_.has_ready()) return now();
  return std::min(scheduler_.next_deadline(),
                  state_->in_flight.empty() ? never : state_->watchdog_at);
}

void Requester::dispatch(const Received& received) {
  const auto header = View<MadHeader>::of(received.bytes);
  if (!header) return;
  // A message must be a response to end a request, and a failure must be a request's.
  if (is_response(*header) == (received.outcome == Outcome::success)) {
    const auto found = state_->in_flight.find((*header)[MadHeader::tid_low]);
    if (found != state_->in_flight.end() && found->second->agent_ == received.agent) {
      Exchange& exchange = *found->second;
      state_->in_flight.erase(found);
      exchange.handle(received);
    }
    return;
  }
  const auto found = state_->listeners.find(received.agent);
  if (found == state_->listeners.end()) return;
  const Listener listener = found->second;  // It may add and remove listeners.
  listener(received);
}

void Requester::run_watchdog(TimePoint now) {
  std::vector<Exchange*> overdue;
  for (const auto& entry : state_->in_flight) {
    if (entry.second->is_overdue(now)) overdue.push_back(entry.second);
  }
  state_->watchdog_at = now + watchdog_interval;
  for (Exchange* exchange : overdue) exchange->give_up();
  scheduler_.run_ready();
}

std::uint32_t Requester::next_tid() {
  while (state_->in_flight.count(++state_->last_tid) != 0) {
  }
  return state_->last_tid;
}

void Requester::track(Exchange& exchange) { state_->in_flight.emplace(exchange.tid_, &exchange); }

void Requester::untrack(const Exchange& exchange) { state_->in_flight.erase(exchange.tid_); }

Result<AgentId> Requester::agent_for(MgmtClass mgmt_class, std::uint32_t oui) {
  for (const auto& agent : state_->agents) {
    if (agent.mgmt_class == mgmt_class && agent.oui == oui) return agent.id;
  }
  // Responses find their agent by TID, so one agent serves every version of a class.
  auto id =
      port_.register_agent({.mgmt_class = mgmt_class,
                            .rmpp = is_rmpp_class(mgmt_class) ? RmppMode::stack : RmppMode::none,
                            .oui = oui});
  if (id) state_->agents.push_back({mgmt_class, oui, *id});
  return id;
}

void Requester::listen(AgentId agent, Listener listener) {
  if (listener) {
    state_->listeners[agent] = std::move(listener);
  } else {
    state_->listeners.erase(agent);
  }
}

Result<const PortStatus*> Requester::port_status(Duration max_age) {
  const TimePoint time = state_->is_stepping ? state_->step_time : now();
  if (!state_->status_read_at || time - *state_->status_read_at >= max_age) {
    auto status = port_.status();
    if (!status) return fail(std::move(status.error()));
    state_->status = std::move(*status);
    state_->status_read_at = time;
  }
  return &state_->status;
}

Result<const PortStatus*> Requester::refresh_port_status() {
  if (now() < state_->next_refresh_at) return port_status();
  auto status = port_status(Duration::zero());
  state_->next_refresh_at = now() + refresh_interval;
  return status;
}

Result<Address> Requester::address_of(Lid lid) {
  const auto status = port_status();
  if (!status) return fail(status.error());
  return Address{.lid = lid, .pkey_index = find_pkey_index(**status, default_pkey).value_or(0)};
}

Result<Address> Requester::sa_address() {
  const auto has_sm = [](const PortStatus& port) {
    return port.sm_lid != Lid{} && port.state >= PortState::armed;
  };
  auto status = port_status();
  if (status && !has_sm(**status)) status = refresh_port_status();
  if (!status) return fail(status.error());
  const PortStatus& port = **status;
  if (!has_sm(port)) {
    const std::string_view why =
        port.link_layer == LinkLayer::ethernet ? "is an Ethernet port, which has no SA"
        : port.state == PortState::down        ? "is down"
                                        : "has not been configured: is a subnet manager running?";
    return fail(std::errc::network_unreachable, "{} port {} {}", port.adapter_name, port.number,
                why);
  }
  const auto sl = static_cast<std::uint8_t>(port.sm_sl);
  auto address = address_of(port.sm_lid);
  if (address) address->sl = sl;
  return address;
}

}  // namespace madloom
