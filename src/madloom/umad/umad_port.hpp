#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/port/mad_port.hpp"
#include "madloom/port/port_choice.hpp"

namespace madloom {

/// A port of a real adapter, through libibumad. The kernel does the retries and the RMPP.
///
/// A kernel cannot cancel a send, back off, or choose a Q_Key, and it reports no failure but a
/// timeout.
class UmadPort final : public MadPort {
 public:
  static Result<std::unique_ptr<UmadPort>> open(const PortChoice& choice = {});
  ~UmadPort() override;

  Result<AgentId> register_agent(const AgentSpec& spec) override;
  Result<void> unregister_agent(AgentId agent) override;
  Result<void> send(AgentId agent, const Address& to, Bytes message,
                    const SendOptions& options) override;
  void cancel(AgentId, MgmtClass, std::uint32_t) override {}
  Result<std::optional<Received>> receive() override;
  Result<void> wait(TimePoint deadline) override;
  int fd() const override;
  Result<PortStatus> status() override;

 private:
  struct Device {
    int id = -1;
    std::array<AgentId, max_agents_per_open_port> agents{};  // By the kernel's number.
  };

  struct Agent {
    AgentSpec spec;
    Device* device;
    int number;  // The kernel's.
  };

  explicit UmadPort(PortStatus general) : opened_(std::move(general)) {}
  Result<void> open_device(const PortStatus& port);
  Result<Agent*> find_agent(AgentId agent);
  Result<std::optional<Received>> receive_from(Device& device);

  PortStatus opened_;
  std::vector<Device> devices_;  // The first has QP1 and the last QP0.
  FileDescriptor either_;        // An epoll set, if there are two devices.
  std::size_t next_to_read_ = 0;
  std::array<std::optional<Agent>, max_agents_per_open_port> agents_;
  Buffer sent_;
  Buffer received_;
};

}  // namespace madloom
