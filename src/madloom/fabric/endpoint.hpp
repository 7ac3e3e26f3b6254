#pragma once

#include <array>
#include <functional>
#include <optional>

#include "madloom/fabric/fabric.hpp"

namespace madloom {

/// One opening of an end port of a fabric, as an open umad device is of a real one. Its sends leave
/// at the fabric's next `run`. Destroying it removes its agents.
class Endpoint {
 public:
  /// Gets each message and each failed send, while the fabric runs. It must not use the fabric.
  using Receiver = std::function<void(const Received&)>;

  Endpoint(Fabric& fabric, PortRef port, Receiver receiver);
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  ~Endpoint();

  /// These are as in `MadPort`.
  Result<AgentId> register_agent(const AgentSpec& spec);
  Result<void> unregister_agent(AgentId agent);
  Result<void> send(AgentId agent, const Address& to, Bytes message, const SendOptions& options);
  void cancel(AgentId agent, MgmtClass mgmt_class, std::uint32_t tid_low);

  bool is_pending(AgentId agent, MgmtClass mgmt_class, std::uint32_t tid_low) const {
    return find_request(agent, mgmt_class, tid_low).has_value();
  }
  hardware::Port& port() const { return host_.port; }

 private:
  friend class Fabric;

  std::optional<AgentNumber> number_of(AgentId agent) const;
  std::optional<SendId> find_request(AgentId agent, MgmtClass mgmt_class,
                                     std::uint32_t tid_low) const;

  Fabric& fabric_;
  Fabric::Host& host_;
  Receiver receiver_;
  std::array<std::optional<AgentNumber>, max_agents_per_open_port> agents_;
};

}  // namespace madloom
