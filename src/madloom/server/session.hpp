#pragma once

#include <memory>
#include <string>

#include <sys/socket.h>

#include "madloom/control/interpreter.hpp"
#include "madloom/fabric/adapters.hpp"
#include "madloom/ipc/control_protocol.hpp"
#include "madloom/server/issm_files.hpp"
#include "madloom/server/served_port.hpp"

namespace madloom {

/// One client's connection: its control requests, and the port that it may open.
class Session {
 public:
  /// What all sessions of a server share.
  struct Services {
    Fabric& fabric;
    control::Interpreter& interpreter;
    EventLoop& loop;
    IssmFiles& issm_files;
    std::string state_folder;
    PortRef default_host;
    /// An SM is about to register its agents, so whatever holds its methods must let go.
    std::function<void()> sm_is_starting;
  };

  /// `hooks.client_gone` is to destroy the session.
  Session(Services& services, FileDescriptor socket, ServedPort::Hooks hooks);

  pid_t process() const { return peer_.pid; }
  ServedPort* port() const { return port_.get(); }

 private:
  void handle_request();
  Result<ipc::Reply> answer(const ipc::Request& request);
  Result<ipc::Reply> answer_about_host(const ipc::Request& request);
  Result<ipc::Reply> answer_about_port(const ipc::RequestHeader& header);
  Result<ipc::Reply> register_agent(const AgentSpec& spec);
  Result<ipc::Reply> describe_host(std::span<const HostAdapter> adapters);
  Result<ipc::Reply> open_port(const hardware::Port& port);

  Services& services_;
  FileDescriptor socket_;
  ServedPort::Hooks hooks_;
  ucred peer_{};
  std::unique_ptr<ServedPort> port_;
  EventLoop::Watch watch_;
};

}  // namespace madloom
