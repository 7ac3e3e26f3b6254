#pragma once

#include <optional>

#include "madloom/engine/agent_table.hpp"
#include "madloom/engine/outputs.hpp"
#include "madloom/engine/reassembly_table.hpp"
#include "madloom/engine/send_table.hpp"
#include "madloom/smi/directed_route.hpp"

namespace madloom {

struct EngineOptions {
  BaseVersion port_version = BaseVersion::infiniband;  ///< The newest that the port carries.
  bool has_qp0 = true;                                 ///< A RoCE port has none.
  smi::Station station;
  EngineLimits limits;
};

/// The MAD layer of one port: what a kernel does between the wire and its agents.
///
/// It does no I/O and reads no clock. Its driver calls `send` and the `handle_` functions, then
/// drains the `poll_` functions and sets a timer for `next_deadline`. Directed SMPs are the
/// driver's to step through `smi`, and the node's own SMA and PMA come before `handle_packet`.
class Engine {
 public:
  explicit Engine(const EngineOptions& options = {}) : options_(options) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  Result<AgentNumber> register_agent(const AgentSpec& spec);
  /// Its sends complete as cancelled. Its unpolled messages and partial transfers are dropped.
  Result<void> unregister_agent(AgentNumber agent);

  /// Copies the message. Every accepted send ends in exactly one completion event, which follows
  /// the event of its response.
  Result<SendId> send(AgentNumber agent, const Address& to, Bytes message,
                      const SendOptions& options, TimePoint now);
  /// Fails if the send has already ended.
  Result<void> cancel(SendId send);
  std::optional<SendId> find_request(AgentNumber agent, MgmtClass mgmt_class,
                                     std::uint32_t tid_low) const;

  void handle_packet(const Datagram& packet, TimePoint now);
  /// One of these follows each `Transmit`. A send's timer starts when it has left.
  void handle_transmit_done(SendId send, TimePoint now) { sends_.handle_sent(send, now); }
  void handle_transmit_error(SendId send) { sends_.handle_send_error(send); }
  /// The driver knows that this attempt will get no response, so its timer need not run.
  void handle_loss(SendId send, TimePoint now) { sends_.expire(send, now); }
  void handle_timeout(TimePoint now);

  /// The bytes last until the next call of any function of the engine.
  std::optional<Transmit> poll_transmit();
  /// The bytes last until the next `poll_event`.
  std::optional<Event> poll_event();
  /// It may be early, but is never late.
  TimePoint next_deadline() const;

  /// How many low bits of the port's LID are path bits.
  void set_lmc(unsigned lmc) { lmc_ = lmc; }

  const EngineStats& stats() const { return outputs_.stats; }
  /// Whether an agent would get this MAD.
  bool has_recipient(Bytes mad) const { return agents_.recipient_of(mad) != nullptr; }
  std::size_t agent_count() const { return agents_.size(); }
  std::size_t send_count() const { return sends_.size(); }
  std::size_t transfer_count() const { return reassemblies_.size(); }

 private:
  void receive_whole(const Agent& agent, const Datagram& packet);
  void receive_unclaimed(const Datagram& packet);
  void receive_segment(const Agent& agent, const Datagram& packet, TimePoint now);
  Slot open_transfer(const Agent& agent, const Datagram& first, Slot known, TimePoint now);
  bool receive_control(const Datagram& packet, TimePoint now);
  void reject(AgentNumber agent, const Datagram& packet, RmppStatus fault, TimePoint now);
  void end_transfer(const ReassemblyTable::Ending& ending, TimePoint now);
  void shrink();

  EngineOptions options_;
  unsigned lmc_ = 0;
  bool has_lost_agent_ = false;  // Since the events were last drained.
  EngineOutputs outputs_;
  AgentTable agents_;
  ReassemblyTable reassemblies_{outputs_, options_.limits};
  SendTable sends_{outputs_, reassemblies_, options_.limits};
  Buffer polled_event_;
  Buffer scratch_;
};

}  // namespace madloom
