#pragma once

#include <optional>

#include <tsl/robin_map.h>

#include "madloom/base/slot_index.hpp"
#include "madloom/base/timer_queue.hpp"
#include "madloom/engine/outputs.hpp"
#include "madloom/engine/transaction_key.hpp"
#include "madloom/rmpp/receiver.hpp"

namespace madloom {

/// An engine's incoming RMPP transfers: unfinished ones, and finished ones that linger.
class ReassemblyTable {
 public:
  /// A transfer has just ended: delivered if the status is `normal`.
  struct Ending {
    SendId request;  ///< The one that it answered, if it was a response.
    RmppStatus status = RmppStatus::normal;
  };

  ReassemblyTable(EngineOutputs& outputs, const EngineLimits& limits)
      : outputs_(outputs), limits_(limits) {}

  /// The transfer whose sender sent this packet.
  Slot find(const Datagram& packet) const;
  /// Whether a first segment with the key of this transfer belongs to it, and to no newer one.
  bool is_repeat(Slot slot, Bytes first) const;
  bool is_finished(Slot slot) const;
  TimePoint last_progress(Slot slot) const { return transfers_[slot].receiver.last_progress(); }

  /// Opens a transfer for a first segment, or refuses it with STOP and gives `no_slot`.
  Slot open(const Agent& agent, const Datagram& first, SendId request, TimePoint now);
  std::optional<Ending> handle_data(Slot slot, Bytes packet, TimePoint now);

  /// The window that the sender of a finished request grants for its response.
  void set_response_window(Slot slot, std::uint32_t window);
  std::uint32_t response_window(View<MadHeader> response, const Address& peer) const;

  /// These tell the peer nothing.
  Ending discard(Slot slot, RmppStatus status = RmppStatus::unspecified);
  void discard_all_of(const Agent& agent);

  TimePoint next_deadline() const;
  /// Runs due timers until one ends a transfer.
  std::optional<Ending> handle_timeout(TimePoint now);

  std::size_t size() const { return transfers_.in_use(); }
  /// Frees the room of past transfers, if none is left.
  void shrink();

 private:
  struct Transfer {
    const Agent* agent = nullptr;  // Null while the slot is free.
    TransactionKey key;
    Address peer;
    SendId request;
    rmpp::Receiver receiver;
    std::uint32_t response_window = 1;
    std::size_t charged_bytes = 0;
    TimePoint timer = never;
    bool lingers = false;
  };

  struct Usage {
    std::size_t transfers = 0;
    std::size_t bytes = 0;
  };

  Slot find(const TransactionKey& key) const;
  void answer(const Transfer& transfer, rmpp::Control control);
  void keep_timer(Slot slot);
  Ending deliver(Slot slot, TimePoint now);
  void refund(Transfer& transfer);

  EngineOutputs& outputs_;
  const EngineLimits& limits_;
  SlotPool<Transfer> transfers_;
  SlotIndex index_;
  Slot latest_ = no_slot;  // Got the last segment, and so will most likely get the next.
  TimerQueue unfinished_timers_;
  TimerQueue linger_timers_;
  Usage usage_;  // By unfinished transfers.
  tsl::robin_map<std::uint64_t, Usage, MixingHash> usage_by_peer_;
};

}  // namespace madloom
