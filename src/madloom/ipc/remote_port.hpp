#pragma once

#include <array>
#include <memory>
#include <mutex>

#include <tsl/robin_map.h>

#include "madloom/base/hash.hpp"
#include "madloom/ipc/client_channel.hpp"
#include "madloom/ipc/remote_host.hpp"
#include "madloom/port/mad_port.hpp"
#include "madloom/smi/directed_route.hpp"

namespace madloom {

/// A port of a fabric that `madloom sim` serves.
///
/// It allows more than other ports do: one thread may register and send while another receives,
/// and any number may wait.
class RemotePort final : public MadPort {
 public:
  /// An empty adapter name or port 0 chooses as `RemoteHost::choose_port` does.
  static Result<std::unique_ptr<RemotePort>> open(RemoteAddress address,
                                                  std::string_view adapter_name = {},
                                                  unsigned port_number = 0);

  Result<AgentId> register_agent(const AgentSpec& spec) override;
  Result<void> unregister_agent(AgentId agent) override;
  Result<void> send(AgentId agent, const Address& to, Bytes message,
                    const SendOptions& options) override;
  void cancel(AgentId agent, MgmtClass mgmt_class, std::uint32_t tid_low) override;
  Result<std::optional<Received>> receive() override;
  Result<void> wait(TimePoint deadline) override;
  int fd() const override;
  Result<PortStatus> status() override;

  /// `receive` in two steps, for a caller that may leave the record queued.
  Result<std::optional<Received>> peek() { return channel_.peek(); }
  void pop(const Received& peeked);

  /// Whether the last attempt of an unanswered request runs out between these times.
  bool expects_timeout_between(TimePoint from, TimePoint to) const;
  ipc::ClientChannel& channel() { return channel_; }

 private:
  RemotePort(RemoteHost host, const RemoteHost::Choice& choice, ipc::SharedMapping shared,
             FileDescriptor doorbell);

  Result<void> track(AgentId agent, View<MadHeader> request, const SendOptions& options);
  Result<ipc::Reply> ask_about(ipc::Operation operation, AgentId agent, MgmtClass mgmt_class = {},
                               std::uint32_t tid_low = 0);

  RemoteHost host_;
  std::string adapter_name_;
  smi::Station station_;
  BaseVersion port_version_;
  ipc::ClientChannel channel_;
  std::array<std::optional<AgentSpec>, max_agents_per_open_port> agents_;

  // Requests whose end has not been read, with the time of their last timeout. This lets a send
  // with a fresh TID be accepted without asking the server.
  mutable std::mutex unanswered_mutex_;
  tsl::robin_map<std::uint64_t, TimePoint, MixingHash> unanswered_;
};

}  // namespace madloom
