#pragma once

#include <optional>

#include "madloom/base/slot_index.hpp"
#include "madloom/base/timer_queue.hpp"
#include "madloom/engine/outputs.hpp"
#include "madloom/engine/reassembly_table.hpp"
#include "madloom/engine/transaction_key.hpp"
#include "madloom/rmpp/sender.hpp"

namespace madloom {

/// An engine's unfinished sends, from acceptance to their one completion event.
class SendTable {
 public:
  SendTable(EngineOutputs& outputs, ReassemblyTable& reassemblies, const EngineLimits& limits)
      : outputs_(outputs), reassemblies_(reassemblies), limits_(limits) {}

  /// The message has passed `check_message`.
  Result<SendId> add(Agent& agent, const Address& to, Bytes message, const SendOptions& options,
                     TimePoint now);

  bool is_live(SendId id) const;
  /// The oldest request with this key whose outcome is still open.
  std::optional<SendId> find_request(const TransactionKey& key) const;
  /// The request that awaits this response.
  std::optional<SendId> match(const Datagram& response, unsigned lmc) const;
  /// The segmented send that this control packet's sender is receiving.
  std::optional<SendId> find_transfer(const Datagram& control) const;

  /// Ends the send now, or as soon as the transmission in progress does.
  void finish(SendId id, Outcome outcome, RmppStatus status = RmppStatus::normal);
  void cancel_all_of(const Agent& agent);

  std::optional<Transmit> poll_transmit();
  void handle_sent(SendId id, TimePoint now);
  void handle_send_error(SendId id);

  void handle_ack(SendId id, const Datagram& ack, TimePoint now);
  /// The peer gave up receiving. That no longer matters once it has acknowledged everything.
  void handle_termination(SendId id, RmppStatus status);

  /// The transfer that is bringing this request's response, or `no_slot`.
  Slot response_transfer(SendId id) const { return sends_[id.slot].response_transfer; }
  void set_response_transfer(SendId id, Slot transfer, TimePoint now);

  TimePoint next_deadline() const { return timers_.next_deadline(); }
  void handle_timeout(TimePoint now);
  void expire(SendId id, TimePoint now);

  std::size_t size() const { return sends_.in_use(); }
  /// Frees the room of past sends, if none is unfinished.
  void shrink();

 private:
  enum class State : std::uint8_t {
    free,
    queued,        // A single MAD, for the driver to poll.
    transmitting,  // Polled, and not yet reported as sent.
    segmenting,    // Some segment is still unacknowledged.
    waiting,       // For the response.
  };

  struct Send {
    Buffer message;
    std::uint32_t generation = 0;
    State state = State::free;
    bool is_indexed = false;
    bool is_ready = false;           // It stands in `ready_`.
    std::optional<Outcome> outcome;  // Known before its transmission ended.
    Agent* agent = nullptr;
    unsigned retries_used = 0;
    Slot response_transfer = no_slot;
    TransactionKey key;
    SendOptions options;
    Address to;
    std::optional<rmpp::Sender> sender;

    bool expects_response() const { return options.timeout > Duration::zero(); }
    Duration response_timeout() const;
  };

  SendId id_of(Slot slot) const { return {slot, sends_[slot].generation}; }
  Slot find(const TransactionKey& key) const;
  Result<void> index(Slot slot);
  void unindex(Slot slot);
  void make_ready(Slot slot);
  void await_ack(Slot slot, TimePoint now);
  void await_response(Slot slot, TimePoint now);
  void handle_ack_timeout(Slot slot, TimePoint now);
  void handle_response_timeout(Slot slot, TimePoint now);
  void abort(Slot slot, Outcome outcome, RmppStatus status);
  void complete(Slot slot, Outcome outcome, RmppStatus status = RmppStatus::normal);

  EngineOutputs& outputs_;
  ReassemblyTable& reassemblies_;
  const EngineLimits& limits_;
  SlotPool<Send> sends_;
  SlotIndex index_;
  TimerQueue timers_;
  RecyclingQueue<SendId> ready_;        // Entries of sends that have ended are skipped.
  std::uint32_t first_generation_ = 0;  // Of a new slot: above that of every freed one.
  Buffer segment_;
};

}  // namespace madloom
