#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "madloom/ipc/control_protocol.hpp"

namespace madloom {

/// Which served fabric, and which of its nodes to be.
struct RemoteAddress {
  std::string socket;
  std::string host;  ///< One `NODE` or `NODE[PORT]` a line. Empty for the fabric's default.

  /// As `madloom sim run` and `sim exec` set them. The socket is empty outside them.
  static RemoteAddress from_environment();
};

/// A connection to a served fabric, as one of its hosts.
class RemoteHost {
 public:
  /// A port of the host, with its adapter's position.
  struct Choice {
    unsigned adapter_index = 0;
    Adapter adapter;
    PortStatus port;
  };

  static Result<RemoteHost> connect(RemoteAddress address);

  /// Each adapter's default port comes first among its ports.
  Result<std::vector<Adapter>> adapters() const;
  /// As libibumad chooses. An empty name or port 0 leaves that choice open: then an active port is
  /// best, and next one whose link is up.
  Result<Choice> choose_port(std::string_view adapter_name, unsigned port_number) const;

  /// Makes a request about this host, or about one of its ports.
  Result<ipc::Reply> ask(ipc::Operation operation) const;
  Result<ipc::Reply> ask(ipc::Operation operation, const Choice& port) const;
  Result<ipc::Reply> call(const ipc::Request& request) const { return ipc::call(socket_, request); }

 private:
  RemoteHost(FileDescriptor socket, std::string host)
      : socket_(std::move(socket)), host_(std::move(host)) {}

  FileDescriptor socket_;
  std::string host_;
};

}  // namespace madloom
