#include "madloom/fabric/fabric.hpp"

#include <algorithm>

#include "madloom/fabric/endpoint.hpp"
#include "madloom/hardware/forwarding.hpp"

namespace madloom {
namespace {

void add(EngineStats& sum, const EngineStats& part) {
  sum.retries += part.retries;
  sum.timeouts += part.timeouts;
  sum.transfers_sent += part.transfers_sent;
  sum.transfers_received += part.transfers_received;
  std::ranges::transform(sum.drops, part.drops, sum.drops.begin(), std::plus());
}

}  // namespace

Fabric::Fabric(Topology topology, const FabricOptions& options)
    : options_(options),
      network_(std::move(topology)),
      transit_(network_, options_,
               {.receive = [this](Slot host, const Datagram& datagram) { receive(host, datagram); },
                .report_loss = [this](PacketOrigin origin) { lost_.push_back(origin); }}) {}

Fabric::Stats Fabric::stats() const {
  Stats stats{transit_.stats().at_ports_without_host};
  add(stats.engines, above_engines_);
  for (const auto& host : hosts_) {
    add(stats.engines, host->engine.stats());
    stats.agents += host->engine.agent_count();
    stats.unfinished_sends += host->engine.send_count();
    stats.remembered_transfers += host->engine.transfer_count();
  }
  return stats;
}

void Fabric::run() {
  if (std::exchange(is_running_, true)) return;
  while (next_deadline() <= now_) {
    if (ready_.empty()) run_timers();
    while (!ready_.empty()) {
      Host& host = *ready_.front();
      ready_.pop();
      serve(host);
    }
  }
  is_running_ = false;
}

void Fabric::advance_to(TimePoint time) {
  for (TimePoint next = next_deadline(); next <= time && next != never && !is_running_;
       next = next_deadline()) {
    now_ = std::max(now_, next);
    run();
  }
  if (time != never) now_ = std::max(now_, time);
}

void Fabric::catch_up(TimePoint time) {
  constexpr Duration longest_replay = std::chrono::milliseconds(1);
  now_ = std::max(now_, time - longest_replay);
  advance_to(time);
}

TimePoint Fabric::next_deadline() const {
  if (!ready_.empty() || !lost_.empty()) return TimePoint::min();
  TimePoint deadline = std::min(host_timers_.next_deadline(), transit_.next_deadline());
  for (const Resident* resident : residents_)
    deadline = std::min(deadline, resident->next_deadline());
  return deadline;
}

Fabric::Host& Fabric::host_at(hardware::Port& port) {
  if (port.host == no_slot) {
    port.host = static_cast<Slot>(hosts_.size());
    const EngineOptions options{.port_version = newest_base_version(options_.link_layer),
                                .station = hardware::station_at(port),
                                .limits = options_.limits};
    hosts_.push_back(std::make_unique<Host>(port, options));
  }
  return *hosts_[port.host];
}

void Fabric::make_ready(Host& host) {
  if (!std::exchange(host.is_ready, true)) ready_.push() = &host;
}

void Fabric::serve(Host& host) {
  Engine& engine = host.engine;
  while (const auto transmit = engine.poll_transmit()) {
    if (transit_.send(host.port, *transmit, {host.port.host, transmit->send}, now_)) {
      engine.handle_transmit_done(transmit->send, now_);
    } else {
      count_drop(Drop::send_refused);
      engine.handle_transmit_error(transmit->send);
    }
  }
  host.is_ready = false;
  while (const auto event = engine.poll_event()) {
    if (event->kind == Event::Kind::completion && event->outcome == Outcome::success) continue;
    const auto owner = host.owners.find(event->agent);
    if (owner == host.owners.end()) continue;
    owner->second.endpoint->receiver_({owner->second.agent, event->outcome, event->rmpp_status,
                                       event->peer, event->bytes, event->options});
  }
  // Most requests are answered at once. Letting a timer fire early costs less than moving it.
  if (engine.next_deadline() < host.timer) {
    host.timer = engine.next_deadline();
    host_timers_.set(host.port.host, host.timer);
  }
}

void Fabric::receive(Slot slot, const Datagram& datagram) {
  Host& host = *hosts_[slot];
  host.engine.set_lmc(host.port.info[PortInfo::lmc]);
  host.engine.handle_packet(datagram, now_);
  make_ready(host);
}

void Fabric::run_timers() {
  for (const PacketOrigin& origin : lost_) {
    hosts_[origin.host]->engine.handle_loss(origin.send, now_);
    make_ready(*hosts_[origin.host]);
  }
  lost_.clear();
  if (!network_.raised_traps().empty()) {
    for (Resident* resident : residents_) resident->before_traps();
  }
  transit_.handle_timeout(now_);
  while (const auto slot = host_timers_.pop_expired(now_)) {
    Host& host = *hosts_[*slot];
    host.timer = never;
    host.engine.handle_timeout(now_);
    make_ready(host);
  }
  // A resident may add or remove one, so the position is all that lasts.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (std::size_t index = 0; index < residents_.size(); ++index) {
    if (residents_[index]->next_deadline() <= now_) residents_[index]->step(now_);
  }
}

}  // namespace madloom
