#pragma once

#include <optional>

#include "madloom/base/result.hpp"
#include "madloom/base/time.hpp"
#include "madloom/port/adapter.hpp"
#include "madloom/port/message.hpp"

namespace madloom {

/// An open port, with the contract of a umad device: it takes and gives whole messages, already
/// matched, retried and reassembled. It belongs to one thread. Destroying it removes its agents.
class MadPort {
 public:
  MadPort() = default;
  MadPort(const MadPort&) = delete;
  MadPort& operator=(const MadPort&) = delete;
  virtual ~MadPort() = default;

  virtual Result<AgentId> register_agent(const AgentSpec& spec) = 0;
  /// Ends the agent's sends without a word. What was already received stays readable.
  virtual Result<void> unregister_agent(AgentId agent) = 0;

  /// Copies the message. The high half of a request's TID is replaced, and its response shows the
  /// replacement. A request with a timeout yields one `Received`: its response or its failure.
  /// A request whose low TID half and class equal those of an unfinished one is refused.
  virtual Result<void> send(AgentId agent, const Address& to, Bytes message,
                            const SendOptions& options) = 0;

  /// Stops retrying a request, where the port can. Its response or failure may still be received.
  virtual void cancel(AgentId agent, MgmtClass mgmt_class, std::uint32_t tid_low) = 0;

  /// The next message or failure, if one is queued. Its bytes last until the next `receive`.
  virtual Result<std::optional<Received>> receive() = 0;

  /// Returns when `receive` may have something, or at the deadline. A port in virtual time moves
  /// its clock instead of sleeping, and fails if it would wait for ever.
  virtual Result<void> wait(TimePoint deadline) = 0;

  /// For a foreign event loop: readable while `receive` may have something. A port in virtual time
  /// has none and gives -1.
  virtual int fd() const = 0;

  /// The clock that timeouts and deadlines on this port follow.
  virtual TimePoint now() const { return Clock::now(); }

  virtual Result<PortStatus> status() = 0;
};

}  // namespace madloom
