#include "madloom/engine/reassembly_table.hpp"

#include <algorithm>

namespace madloom {
namespace {

TransactionKey key_of(const Datagram& packet) {
  const View<MadHeader> header(packet.bytes);
  return TransactionKey::with_peer(header, packet.peer, is_response(header));
}

}  // namespace

Slot ReassemblyTable::find(const Datagram& packet) const {
  const TransactionKey key = key_of(packet);
  return latest_ != no_slot && transfers_[latest_].key == key ? latest_ : find(key);
}

Slot ReassemblyTable::find(const TransactionKey& key) const {
  return index_.find(key.hash(), [&](Slot slot) { return transfers_[slot].key == key; });
}

bool ReassemblyTable::is_repeat(Slot slot, Bytes first) const {
  return !transfers_[slot].receiver.is_replaced_by(first);
}

bool ReassemblyTable::is_finished(Slot slot) const { return transfers_[slot].lingers; }

Slot ReassemblyTable::open(const Agent& agent, const Datagram& first, SendId request,
                           TimePoint now) {
  const TransactionKey key = key_of(first);
  const auto peer = usage_by_peer_.find(key.peer);
  const bool too_many =
      usage_.transfers >= limits_.transfers ||
      (peer != usage_by_peer_.end() && peer->second.transfers >= limits_.transfers_per_peer);
  if (too_many && !key.is_response) {
    outputs_.stats.count(Drop::rmpp_no_resources);
    outputs_.push_control(agent.number, first.peer, first.bytes, rmpp::HeaderOf::peer,
                          rmpp::termination(RmppStatus::resources_exhausted));
    return no_slot;
  }
  ++usage_.transfers;
  ++usage_by_peer_[key.peer].transfers;

  const Slot slot = transfers_.acquire();
  Transfer& transfer = transfers_[slot];
  transfer = {&agent, key, first.peer, request, std::move(transfer.receiver)};
  transfer.receiver.start(first.bytes, now);
  index_.insert(slot, key.hash());
  return slot;
}

std::optional<ReassemblyTable::Ending> ReassemblyTable::handle_data(Slot slot, Bytes packet,
                                                                    TimePoint now) {
  latest_ = slot;
  Transfer& transfer = transfers_[slot];
  rmpp::Receiver& receiver = transfer.receiver;
  if (!receiver.is_new(packet)) {
    outputs_.stats.count(Drop::rmpp_repeated);
    if (const auto control = receiver.handle_data(packet, 0, now)) answer(transfer, *control);
    return std::nullopt;
  }

  Usage& peer_usage = usage_by_peer_[transfer.key.peer];
  const std::size_t room = std::min(limits_.reassembly_bytes - usage_.bytes,
                                    limits_.reassembly_bytes_per_peer - peer_usage.bytes);
  const auto control = receiver.handle_data(packet, transfer.charged_bytes + room, now);
  if (control) answer(transfer, *control);
  if (receiver.state() == rmpp::Receiver::State::failed) {
    const bool stopped = control->type == RmppType::stop;
    outputs_.stats.count(stopped ? Drop::rmpp_no_resources : Drop::rmpp_invalid);
    return discard(slot, control->status);
  }
  if (receiver.state() == rmpp::Receiver::State::complete) return deliver(slot, now);

  const std::size_t growth = receiver.message().size() - transfer.charged_bytes;
  transfer.charged_bytes += growth;
  usage_.bytes += growth;
  peer_usage.bytes += growth;
  keep_timer(slot);
  return std::nullopt;
}

void ReassemblyTable::set_response_window(Slot slot, std::uint32_t window) {
  transfers_[slot].response_window = window;
}

std::uint32_t ReassemblyTable::response_window(View<MadHeader> response,
                                               const Address& peer) const {
  const Slot request = find(TransactionKey::with_peer(response, peer, false));
  return request == no_slot ? 1 : transfers_[request].response_window;
}

ReassemblyTable::Ending ReassemblyTable::discard(Slot slot, RmppStatus status) {
  Transfer& transfer = transfers_[slot];
  if (!transfer.lingers) refund(transfer);
  unfinished_timers_.clear(slot);
  linger_timers_.clear(slot);
  index_.erase(slot);
  latest_ = no_slot;
  recycle(transfer.receiver.message());
  transfer.agent = nullptr;
  transfers_.release(slot);
  return {transfer.request, status};
}

void ReassemblyTable::discard_all_of(const Agent& agent) {
  for (Slot slot = 0; slot < transfers_.end(); ++slot) {
    if (transfers_[slot].agent == &agent) discard(slot);
  }
}

void ReassemblyTable::shrink() {
  if (size() != 0) return;
  transfers_ = {};
  index_ = {};
  unfinished_timers_ = {};
  linger_timers_ = {};
}

TimePoint ReassemblyTable::next_deadline() const {
  return std::min(unfinished_timers_.next_deadline(), linger_timers_.next_deadline());
}

std::optional<ReassemblyTable::Ending> ReassemblyTable::handle_timeout(TimePoint now) {
  while (const auto slot = linger_timers_.pop_expired(now)) discard(*slot);
  while (const auto slot = unfinished_timers_.pop_expired(now)) {
    Transfer& transfer = transfers_[*slot];
    transfer.timer = never;
    if (transfer.receiver.next_deadline() <= now) {
      const rmpp::Control control = transfer.receiver.handle_timeout(now);
      answer(transfer, control);
      if (control.type != RmppType::ack) return discard(*slot, control.status);
    }
    keep_timer(*slot);
  }
  return std::nullopt;
}

void ReassemblyTable::answer(const Transfer& transfer, rmpp::Control control) {
  outputs_.push_control(transfer.agent->number, transfer.peer, transfer.receiver.header(),
                        rmpp::HeaderOf::peer, control);
}

// Every segment puts the deadline off. The timer is left to fire early, which costs less.
void ReassemblyTable::keep_timer(Slot slot) {
  Transfer& transfer = transfers_[slot];
  const TimePoint deadline = transfer.receiver.next_deadline();
  if (deadline >= transfer.timer) return;
  transfer.timer = deadline;
  unfinished_timers_.set(slot, deadline);
}

ReassemblyTable::Ending ReassemblyTable::deliver(Slot slot, TimePoint now) {
  Transfer& transfer = transfers_[slot];
  const Ending ending{std::exchange(transfer.request, {})};
  ++outputs_.stats.transfers_received;
  outputs_.push_event(Event::Kind::message, *transfer.agent, transfer.peer, ending.request)
      .bytes.swap(transfer.receiver.message());

  refund(transfer);
  transfer.lingers = true;
  unfinished_timers_.clear(slot);
  linger_timers_.set(slot, now + rmpp::linger_time);
  if (transfers_.in_use() - usage_.transfers > limits_.lingering_transfers) {
    discard(*linger_timers_.pop_expired(never));
  }
  return ending;
}

void ReassemblyTable::refund(Transfer& transfer) {
  --usage_.transfers;
  usage_.bytes -= transfer.charged_bytes;
  Usage& peer_usage = usage_by_peer_[transfer.key.peer];
  peer_usage.bytes -= transfer.charged_bytes;
  if (--peer_usage.transfers == 0) usage_by_peer_.erase(transfer.key.peer);
}

}  // namespace madloom
