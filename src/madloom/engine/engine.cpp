#include "madloom/engine/engine.hpp"

#include <algorithm>

#include "madloom/engine/screening.hpp"

namespace madloom {
namespace {

Failure no_such_agent(AgentNumber agent) {
  return fail(std::errc::invalid_argument, "agent {} is not registered", raw(agent));
}

}  // namespace

Result<AgentNumber> Engine::register_agent(const AgentSpec& spec) {
  if (spec.qpn == 0 && !options_.has_qp0) {
    return fail(std::errc::protocol_not_supported, "the port has no QP0");
  }
  return agents_.add(spec);
}

Result<void> Engine::unregister_agent(AgentNumber agent) {
  const Agent* leaving = agents_.find(agent);
  if (leaving == nullptr) return no_such_agent(agent);
  sends_.cancel_all_of(*leaving);
  reassemblies_.discard_all_of(*leaving);
  outputs_.replies.erase_if([&](const auto& reply) { return reply.agent == agent; });
  outputs_.events.erase_if([&](auto& queued) {
    if (queued.event.agent != agent || queued.event.kind != Event::Kind::message) return false;
    recycle(queued.bytes);
    return true;
  });
  agents_.remove(agent);
  has_lost_agent_ = true;
  return {};
}

Result<SendId> Engine::send(AgentNumber agent, const Address& to, Bytes message,
                            const SendOptions& options, TimePoint now) {
  Agent* sender = agents_.find(agent);
  if (sender == nullptr) return no_such_agent(agent);
  if (auto valid = check_message(sender->spec, options_.port_version, message); !valid) {
    return fail(valid.error());
  }
  if (auto routed = smi::check_route(message, options_.station); !routed) {
    return fail(routed.error());
  }
  return sends_.add(*sender, to, message, options, now);
}

Result<void> Engine::cancel(SendId send) {
  if (!sends_.is_live(send)) return fail(std::errc::invalid_argument, "the send has already ended");
  sends_.finish(send, Outcome::cancelled);
  return {};
}

std::optional<SendId> Engine::find_request(AgentNumber agent, MgmtClass mgmt_class,
                                           std::uint32_t tid_low) const {
  MadHeader header;
  header.set(MadHeader::mgmt_class, mgmt_class)
      .set(MadHeader::tid_high, raw(agent))
      .set(MadHeader::tid_low, tid_low);
  return sends_.find_request(TransactionKey::of_own_request(View<MadHeader>(header.bytes)));
}

void Engine::handle_packet(const Datagram& packet, TimePoint now) {
  if (const auto reason = screen(packet.bytes, packet.local_qp, options_.port_version)) {
    return outputs_.stats.count(*reason);
  }
  const bool is_rmpp = is_rmpp_active(packet.bytes);
  const bool is_control =
      is_rmpp && View<RmppHeader>(packet.bytes)[RmppHeader::type] != RmppType::data;
  // A control packet finds its transfer by key, so a responder need not own the ACK's method.
  if (is_control && receive_control(packet, now)) return;

  const Agent* agent = agents_.recipient_of(packet.bytes);
  if (agent == nullptr) return receive_unclaimed(packet);
  if (!is_rmpp || agent->spec.rmpp != RmppMode::stack) return receive_whole(*agent, packet);

  const RmppStatus fault = rmpp::find_fault(View<RmppHeader>(packet.bytes));
  if (fault != RmppStatus::normal) return reject(agent->number, packet, fault, now);
  if (is_control) return outputs_.stats.count(Drop::rmpp_no_transfer);
  receive_segment(*agent, packet, now);
}

void Engine::handle_timeout(TimePoint now) {
  while (const auto ending = reassemblies_.handle_timeout(now)) end_transfer(*ending, now);
  sends_.handle_timeout(now);
}

std::optional<Transmit> Engine::poll_transmit() {
  if (outputs_.replies.empty()) return sends_.poll_transmit();
  const EngineOutputs::Reply& reply = outputs_.replies.front();
  outputs_.replies.pop();
  return Transmit{{reply.peer, reply.local_qp, reply.bytes}};
}

std::optional<Event> Engine::poll_event() {
  recycle(polled_event_);
  if (outputs_.events.empty()) {
    if (std::exchange(has_lost_agent_, false)) shrink();
    return std::nullopt;
  }
  EngineOutputs::QueuedEvent& queued = outputs_.events.front();
  outputs_.events.pop();
  polled_event_.swap(queued.bytes);
  std::optional<Event> event = queued.event;
  event->bytes = polled_event_;
  return event;
}

TimePoint Engine::next_deadline() const {
  return std::min(sends_.next_deadline(), reassemblies_.next_deadline());
}

// The tables keep their room so that steady traffic allocates nothing, but a flood's room must not
// outlast the agent that caused it.
void Engine::shrink() {
  sends_.shrink();
  reassemblies_.shrink();
  outputs_.events = {};
}

void Engine::receive_whole(const Agent& agent, const Datagram& packet) {
  std::optional<SendId> request;
  if (is_response(View<MadHeader>(packet.bytes))) {
    request = sends_.match(packet, lmc_);
    // An agent that does its own RMPP needs the later segments of a response too.
    if (!request && !is_rmpp_active(packet.bytes)) {
      return outputs_.stats.count(Drop::unmatched_response);
    }
  }
  outputs_.push_event(Event::Kind::message, agent, packet.peer, request.value_or(SendId{}))
      .bytes.assign(packet.bytes.begin(), packet.bytes.end());
  if (request) sends_.finish(*request, Outcome::success);
}

void Engine::receive_unclaimed(const Datagram& packet) {
  if (is_response(View<MadHeader>(packet.bytes))) {
    return outputs_.stats.count(Drop::unmatched_response);
  }
  outputs_.stats.count(Drop::unclaimed);
  scratch_.assign(packet.bytes.begin(), packet.bytes.end());
  if (turn_into_unsupported_reply(scratch_)) {
    outputs_.push_reply(AgentNumber{}, packet.peer, packet.local_qp).swap(scratch_);
  }
}

void Engine::receive_segment(const Agent& agent, const Datagram& packet, TimePoint now) {
  Slot transfer = reassemblies_.find(packet);
  if (View<RmppHeader>(packet.bytes)[RmppHeader::first]) {
    transfer = open_transfer(agent, packet, transfer, now);
  } else if (transfer == no_slot) {
    outputs_.stats.count(Drop::rmpp_no_transfer);
  }
  if (transfer == no_slot) return;
  if (const auto ending = reassemblies_.handle_data(transfer, packet.bytes, now)) {
    end_transfer(*ending, now);
  }
}

// The transfer that a first segment belongs to: `known`, which has its key, a new one, or none.
Slot Engine::open_transfer(const Agent& agent, const Datagram& first, Slot known, TimePoint now) {
  const bool is_repeat = known != no_slot && reassemblies_.is_repeat(known, first.bytes);
  if (!is_response(View<MadHeader>(first.bytes))) {
    if (is_repeat) return known;
    if (known != no_slot) reassemblies_.discard(known);
    return reassemblies_.open(agent, first, {}, now);
  }

  // A finished response gives way to a new one if the agent has used its TID again.
  const auto request = sends_.match(first, lmc_);
  if (is_repeat && !(request && reassemblies_.is_finished(known))) return known;
  const Slot earlier = request ? sends_.response_transfer(*request) : no_slot;
  if (!request || (earlier != no_slot && earlier != known)) {
    outputs_.stats.count(Drop::unmatched_response);
    return no_slot;
  }
  if (known != no_slot) reassemblies_.discard(known);
  const Slot transfer = reassemblies_.open(agent, first, *request, now);
  sends_.set_response_transfer(*request, transfer, now);
  return transfer;
}

// False if the packet concerns no transfer of this engine's.
bool Engine::receive_control(const Datagram& packet, TimePoint now) {
  const auto outgoing = sends_.find_transfer(packet);
  const Slot incoming = reassemblies_.find(packet);
  if (!outgoing && incoming == no_slot) return false;

  const View<RmppHeader> fields(packet.bytes);
  const RmppStatus fault = rmpp::find_fault(fields);
  if (fault != RmppStatus::normal || rmpp::is_termination(fields)) {
    reject(AgentNumber{}, packet, fault, now);
  } else if (outgoing) {
    sends_.handle_ack(*outgoing, packet, now);
  } else if (fields[RmppHeader::segment] == 0) {
    reassemblies_.set_response_window(incoming, fields[RmppHeader::new_window_last]);
  } else {
    outputs_.stats.count(Drop::rmpp_no_transfer);
  }
  return true;
}

// Ends the unfinished transfers, in either direction, that a faulty packet or a STOP or ABORT
// names.
void Engine::reject(AgentNumber agent, const Datagram& packet, RmppStatus fault, TimePoint now) {
  const View<RmppHeader> fields(packet.bytes);
  const bool is_faulty = fault != RmppStatus::normal;
  if (is_faulty) outputs_.stats.count(Drop::rmpp_invalid);
  // Answering a STOP or an ABORT, however wrong, could go back and forth for ever.
  if (is_faulty && !rmpp::is_termination(fields)) {
    outputs_.push_control(agent, packet.peer, packet.bytes, rmpp::HeaderOf::peer,
                          rmpp::termination(fault));
  }
  const RmppStatus status = is_faulty ? fault : fields[RmppHeader::status];
  if (const auto send = sends_.find_transfer(packet)) sends_.handle_termination(*send, status);
  const Slot incoming = reassemblies_.find(packet);
  if (incoming != no_slot && !reassemblies_.is_finished(incoming)) {
    end_transfer(reassemblies_.discard(incoming, status), now);
  }
}

void Engine::end_transfer(const ReassemblyTable::Ending& ending, TimePoint now) {
  if (!sends_.is_live(ending.request)) return;
  sends_.set_response_transfer(ending.request, no_slot, now);
  const bool delivered = ending.status == RmppStatus::normal;
  sends_.finish(ending.request, delivered ? Outcome::success : Outcome::aborted, ending.status);
}

}  // namespace madloom
