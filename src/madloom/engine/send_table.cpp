#include "madloom/engine/send_table.hpp"

#include <algorithm>

#include "madloom/base/large_buffer.hpp"

namespace madloom {
namespace {

constexpr unsigned max_sends_under_one_key = 1024;
// With less, or with no end to the waits that are cut short, one send could keep an engine busy.
constexpr Duration shortest_wait = std::chrono::milliseconds(1);
constexpr unsigned max_waits_cut_short = 32;
// Longer waits would overflow the clock.
constexpr Duration longest_wait = std::chrono::hours(24 * 365);

// The stack owns the TID's high half, an RMPP agent's RMPP fields, and the padding.
void prepare(Buffer& message, const Agent& agent) {
  Editor<MadHeader> header(message);
  if (!is_response(View<MadHeader>(message))) header.set(MadHeader::tid_high, raw(agent.number));
  if (needs_segmenting(agent.spec, message)) return;
  if (agent.spec.rmpp == RmppMode::stack) Editor<RmppHeader>(message).set(RmppHeader::whole, {});
  if (header[MadHeader::base_version] != BaseVersion::omni_path) message.resize(ib_mad_bytes);
}

// Filled in place: g++ would copy a temporary in pieces that the processor must wait for.
std::optional<Transmit> transmit(const Address& to, std::uint32_t qp, Bytes bytes, SendId send) {
  std::optional<Transmit> result(std::in_place);
  result->peer = to;
  result->local_qp = qp;
  result->bytes = bytes;
  result->send = send;
  return result;
}

}  // namespace

Duration SendTable::Send::response_timeout() const {
  const Duration timeout = std::clamp(options.timeout, shortest_wait, longest_wait);
  if (options.backoff == Backoff::constant) return timeout;
  const Duration::rep attempt = std::min(retries_used, 1U << 15) + 1;
  return timeout * std::min(attempt * attempt, longest_wait / timeout);
}

Result<SendId> SendTable::add(Agent& agent, const Address& to, Bytes message,
                              const SendOptions& options, TimePoint now) {
  if (agent.live_sends >= limits_.sends_per_agent ||
      agent.live_send_bytes + message.size() > limits_.send_bytes_per_agent) {
    return fail(std::errc::no_buffer_space, "the agent already has {} unfinished sends of {} bytes",
                agent.live_sends, agent.live_send_bytes);
  }
  const Slot slot = sends_.acquire();
  Send& send = sends_[slot];
  send = {.message = std::move(send.message),
          .generation = std::max(send.generation, first_generation_),
          .agent = &agent,
          .options = options,
          .to = to};
  reserve_large(send.message, message.size());
  send.message.assign(message.begin(), message.end());
  prepare(send.message, agent);
  if (needs_segmenting(agent.spec, message)) {
    const View<MadHeader> header(message);
    send.sender.emplace(rmpp::segment_count(message), options.retries,
                        is_response(header) ? reassemblies_.response_window(header, to) : 1);
  }
  if (auto indexed = index(slot); !indexed) {
    recycle(send.message);
    sends_.release(slot);
    return fail(indexed.error());
  }

  ++agent.live_sends;
  agent.live_send_bytes += send.message.size();
  if (send.sender) {
    ++outputs_.stats.transfers_sent;
    await_ack(slot, now);
  } else {
    send.state = State::queued;
    make_ready(slot);
  }
  return id_of(slot);
}

bool SendTable::is_live(SendId id) const {
  return id.slot < sends_.end() && id == id_of(id.slot) && sends_[id.slot].state != State::free &&
         !sends_[id.slot].outcome;
}

std::optional<SendId> SendTable::find_request(const TransactionKey& key) const {
  const Slot slot = find(key);
  return slot == no_slot ? std::nullopt : std::optional(id_of(slot));
}

std::optional<SendId> SendTable::match(const Datagram& response, unsigned lmc) const {
  const View<MadHeader> header(response.bytes);
  const auto id = find_request(TransactionKey::of_own_request(header));
  if (!id || !sends_[id->slot].expects_response()) return std::nullopt;
  if (header[MadHeader::mgmt_class] == MgmtClass::subnet_directed) return id;

  // It must come back to the address that the request left from. Who sent it is not checked.
  const Address& sent = sends_[id->slot].to;
  const Address& came = response.peer;
  if (sent.grh.has_value() != came.grh.has_value()) return std::nullopt;
  const bool to_us = sent.grh ? sent.grh->gid_index == came.grh->gid_index
                              : (sent.path_bits ^ came.path_bits) % (1U << lmc) == 0;
  return to_us ? id : std::nullopt;
}

std::optional<SendId> SendTable::find_transfer(const Datagram& control) const {
  const View<MadHeader> header(control.bytes);
  const Slot slot =
      find(is_response(header) ? TransactionKey::of_own_request(header)
                               : TransactionKey::with_peer(header, control.peer, true));
  if (slot == no_slot || !sends_[slot].sender) return std::nullopt;
  return id_of(slot);
}

void SendTable::finish(SendId id, Outcome outcome, RmppStatus status) {
  Send& send = sends_[id.slot];
  if (send.state != State::transmitting) return complete(id.slot, outcome, status);
  send.outcome = outcome;
  unindex(id.slot);
}

void SendTable::cancel_all_of(const Agent& agent) {
  for (Slot slot = 0; agent.live_sends > 0; ++slot) {
    const Send& send = sends_[slot];
    if (send.state == State::free || send.agent != &agent) continue;
    complete(slot, send.outcome.value_or(Outcome::cancelled));
  }
}

void SendTable::shrink() {
  if (size() != 0) return;
  for (Slot slot = 0; slot < sends_.end(); ++slot) {
    first_generation_ = std::max(first_generation_, sends_[slot].generation);
  }
  sends_ = {};
  index_ = {};
  timers_ = {};
  ready_ = {};
}

std::optional<Transmit> SendTable::poll_transmit() {
  while (!ready_.empty()) {
    const SendId id = ready_.front();
    ready_.pop();
    if (!is_live(id)) continue;
    Send& send = sends_[id.slot];
    send.is_ready = false;
    if (send.state == State::queued) {
      send.state = State::transmitting;
      return transmit(send.to, send.agent->spec.qpn, send.message, id);
    }
    const auto number = send.sender ? send.sender->poll_segment() : std::nullopt;
    if (!number) continue;
    // Going to the back after each segment keeps a long transfer from holding up other sends.
    if (send.sender->has_segment()) make_ready(id.slot);
    rmpp::write_segment(send.message, *number, segment_);
    return transmit(send.to, send.agent->spec.qpn, segment_, {});
  }
  return std::nullopt;
}

void SendTable::handle_sent(SendId id, TimePoint now) {
  if (id.slot >= sends_.end() || id != id_of(id.slot)) return;
  const Send& send = sends_[id.slot];
  if (send.state != State::transmitting) return;
  if (send.outcome) return complete(id.slot, *send.outcome);
  await_response(id.slot, now);
}

void SendTable::handle_send_error(SendId id) {
  if (id.slot >= sends_.end() || id != id_of(id.slot)) return;
  complete(id.slot, sends_[id.slot].outcome.value_or(Outcome::send_failed));
}

void SendTable::handle_ack(SendId id, const Datagram& ack, TimePoint now) {
  using enum rmpp::Sender::AckResult;
  Send& send = sends_[id.slot];
  const View<RmppHeader> fields(ack.bytes);
  const auto result =
      send.sender->handle_ack(fields[RmppHeader::segment], fields[RmppHeader::new_window_last]);
  if (result == segment_too_big)
    return abort(id.slot, Outcome::aborted, RmppStatus::segment_too_big);
  if (result == progress) return await_ack(id.slot, now);
  if (result == no_progress) return make_ready(id.slot);

  // ACK 0 hands the turn to the responder of a double-sided transfer. Some wait for it.
  if (send.expects_response() && !is_response(View<MadHeader>(send.message))) {
    outputs_.push_control(send.agent->number, send.to, send.message, rmpp::HeaderOf::own_message,
                          rmpp::ack(0, 1));
  }
  if (send.state == State::segmenting) await_response(id.slot, now);
}

void SendTable::handle_termination(SendId id, RmppStatus status) {
  if (sends_[id.slot].state == State::segmenting) complete(id.slot, Outcome::aborted, status);
}

void SendTable::set_response_transfer(SendId id, Slot transfer, TimePoint now) {
  Send& send = sends_[id.slot];
  send.response_transfer = transfer;
  if (transfer == no_slot || send.state != State::segmenting) return;
  send.sender->handle_response();
  await_response(id.slot, now);
}

void SendTable::handle_timeout(TimePoint now) {
  while (const auto slot = timers_.pop_expired(now)) {
    if (sends_[*slot].state == State::segmenting) {
      handle_ack_timeout(*slot, now);
    } else {
      handle_response_timeout(*slot, now);
    }
  }
}

void SendTable::expire(SendId id, TimePoint now) {
  if (!is_live(id)) return;
  const Send& send = sends_[id.slot];
  if (send.state == State::waiting && send.retries_used < max_waits_cut_short)
    timers_.set(id.slot, now);
}

Slot SendTable::find(const TransactionKey& key) const {
  return index_.find(key.hash(), [&](Slot slot) { return sends_[slot].key == key; });
}

Result<void> SendTable::index(Slot slot) {
  Send& send = sends_[slot];
  const View<MadHeader> header(send.message);
  send.key = is_response(header) ? TransactionKey::with_peer(header, send.to, true)
                                 : TransactionKey::of_own_request(header);
  // Only an agent that does its own RMPP may send many MADs under one key.
  const bool is_own_segment = !send.sender && is_rmpp_active(send.message);
  const std::uint32_t hash = send.key.hash();
  unsigned room = is_own_segment ? max_sends_under_one_key : 1;
  if (index_.find(hash, [&](Slot other) { return sends_[other].key == send.key && --room == 0; }) !=
      no_slot) {
    return fail(is_own_segment ? std::errc::no_buffer_space : std::errc::invalid_argument,
                "a send with TID {:#x} is still unfinished", send.key.tid);
  }
  send.is_indexed = send.sender || send.expects_response();
  if (send.is_indexed) index_.insert(slot, hash);
  return {};
}

void SendTable::unindex(Slot slot) {
  if (std::exchange(sends_[slot].is_indexed, false)) index_.erase(slot);
}

void SendTable::make_ready(Slot slot) {
  if (!std::exchange(sends_[slot].is_ready, true)) ready_.push() = id_of(slot);
}

void SendTable::await_ack(Slot slot, TimePoint now) {
  Send& send = sends_[slot];
  send.state = State::segmenting;
  timers_.set(slot, now + std::max(rmpp::ack_timeout(send.options.timeout), shortest_wait));
  make_ready(slot);
}

void SendTable::await_response(Slot slot, TimePoint now) {
  Send& send = sends_[slot];
  const bool is_delivered_response = send.sender && is_response(View<MadHeader>(send.message));
  if (!send.expects_response() || is_delivered_response) return complete(slot, Outcome::success);
  send.state = State::waiting;
  timers_.set(slot, now + send.response_timeout());
}

void SendTable::handle_ack_timeout(Slot slot, TimePoint now) {
  if (!sends_[slot].sender->handle_timeout()) {
    return abort(slot, Outcome::timed_out, RmppStatus::too_many_retries);
  }
  ++outputs_.stats.retries;
  await_ack(slot, now);
}

void SendTable::handle_response_timeout(Slot slot, TimePoint now) {
  Send& send = sends_[slot];
  const bool response_has_begun = send.response_transfer != no_slot;
  if (response_has_begun) {
    const TimePoint due =
        reassemblies_.last_progress(send.response_transfer) + send.response_timeout();
    if (due > now) return timers_.set(slot, due);
  }
  if (send.retries_used == send.options.retries) return complete(slot, Outcome::timed_out);
  ++send.retries_used;
  // Asking again could start a second response, whose segments would mix with the first's.
  if (response_has_begun) return await_response(slot, now);

  ++outputs_.stats.retries;
  if (send.sender) {
    send.sender->restart();
    return await_ack(slot, now);
  }
  send.state = State::queued;
  make_ready(slot);
}

void SendTable::abort(Slot slot, Outcome outcome, RmppStatus status) {
  const Send& send = sends_[slot];
  outputs_.push_control(send.agent->number, send.to, send.message, rmpp::HeaderOf::own_message,
                        rmpp::termination(status));
  complete(slot, outcome, status);
}

void SendTable::complete(Slot slot, Outcome outcome, RmppStatus status) {
  Send& send = sends_[slot];
  auto& queued = outputs_.push_event(Event::Kind::completion, *send.agent, send.to, id_of(slot));
  queued.event.outcome = outcome;
  queued.event.rmpp_status = status;
  queued.event.options = send.options;
  queued.bytes.assign(send.message.data(), send.message.data() + MadHeader::size_bytes);
  if (outcome == Outcome::timed_out) ++outputs_.stats.timeouts;

  if (send.response_transfer != no_slot) reassemblies_.discard(send.response_transfer);
  unindex(slot);
  timers_.clear(slot);
  --send.agent->live_sends;
  send.agent->live_send_bytes -= send.message.size();
  recycle(send.message);
  send.state = State::free;
  ++send.generation;
  sends_.release(slot);
}

}  // namespace madloom
