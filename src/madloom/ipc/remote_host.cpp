#include "madloom/ipc/remote_host.hpp"

#include <cstdlib>

#include "madloom/base/text.hpp"
#include "madloom/ipc/host_description.hpp"

namespace madloom {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

RemoteAddress RemoteAddress::from_environment() {
  return {variable(ipc::socket_variable), variable(ipc::host_variable)};
}

Result<RemoteHost> RemoteHost::connect(RemoteAddress address) {
  if (address.socket.empty()) {
    return fail(std::errc::no_such_device, "no virtual fabric to attach to: {} is not set",
                ipc::socket_variable);
  }
  auto socket = ipc::connect_to(address.socket);
  if (!socket) {
    return fail(socket.error().code, "no virtual fabric to attach to at {}",
                socket.error().message);
  }
  return RemoteHost(std::move(*socket), std::move(address.host));
}

Result<std::vector<Adapter>> RemoteHost::adapters() const {
  const auto reply = ask(ipc::Operation::describe_host);
  if (!reply) return fail(reply.error());
  return ipc::decode_adapters(reply->body);
}

Result<RemoteHost::Choice> RemoteHost::choose_port(std::string_view adapter_name,
                                                   unsigned port_number) const {
  const auto all = adapters();
  if (!all) return fail(all.error());
  std::optional<Choice> best;
  std::string names;
  bool has_adapter = false;
  for (unsigned index = 0; index < all->size(); ++index) {
    const Adapter& adapter = (*all)[index];
    names += (index == 0 ? "" : ", ") + adapter.name;
    if (!adapter_name.empty() && adapter.name != adapter_name) continue;
    has_adapter = true;
    for (const PortStatus& port : adapter.ports) {
      if (port_number != 0 && port.number != port_number) continue;
      if (!best || ipc::merit(port) > ipc::merit(best->port)) best = Choice{index, adapter, port};
      break;
    }
  }
  if (best) return *best;
  if (has_adapter)
    return fail(std::errc::invalid_argument, "the adapter has no port {}", port_number);
  return fail(std::errc::no_such_device, "the host has no adapter \"{}\", only {}",
              printable(adapter_name), names);
}

Result<ipc::Reply> RemoteHost::ask(ipc::Operation operation) const {
  return call(ipc::Request(operation, host_));
}

Result<ipc::Reply> RemoteHost::ask(ipc::Operation operation, const Choice& port) const {
  ipc::Request request(operation, host_);
  request.header.set(ipc::RequestHeader::adapter, port.adapter_index)
      .set(ipc::RequestHeader::port, port.port.number);
  return call(request);
}

}  // namespace madloom
