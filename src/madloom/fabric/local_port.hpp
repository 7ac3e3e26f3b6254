#pragma once

#include <memory>

#include "madloom/base/recycling_queue.hpp"
#include "madloom/fabric/endpoint.hpp"
#include "madloom/port/mad_port.hpp"

namespace madloom {

/// A port of a fabric in this process. Waiting on it moves the fabric's clock, so a timeout of a
/// minute takes no time. Any number may be open on one fabric, all in one thread.
class LocalPort final : public MadPort {
 public:
  /// The fabric must outlive the port.
  LocalPort(Fabric& fabric, PortRef port);
  /// The port keeps the fabric alive.
  LocalPort(std::shared_ptr<Fabric> fabric, PortRef port);

  Result<AgentId> register_agent(const AgentSpec& spec) override;
  Result<void> unregister_agent(AgentId agent) override;
  Result<void> send(AgentId agent, const Address& to, Bytes message,
                    const SendOptions& options) override;
  void cancel(AgentId agent, MgmtClass mgmt_class, std::uint32_t tid_low) override;
  Result<std::optional<Received>> receive() override;
  Result<void> wait(TimePoint deadline) override;
  int fd() const override { return -1; }
  TimePoint now() const override { return fabric_.now(); }
  Result<PortStatus> status() override;

  /// Whether `receive` has something, without running the fabric: for a `Resident`.
  bool has_unread() const { return !unread_.empty(); }
  Fabric& fabric() const { return fabric_; }

 private:
  struct Record {
    Received received;
    Buffer bytes;
  };

  void keep(const Received& received);

  std::shared_ptr<Fabric> owned_fabric_;
  Fabric& fabric_;
  RecyclingQueue<Record> unread_;
  std::size_t unread_bytes_ = 0;
  Buffer last_read_;
  Endpoint endpoint_;  // Last, because it delivers to the queue until it is destroyed.
};

}  // namespace madloom
