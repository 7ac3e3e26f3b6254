#include "madloom/host/open_port.hpp"

#include "madloom/ipc/remote_port.hpp"
#include "madloom/umad/umad_adapters.hpp"
#include "madloom/umad/umad_port.hpp"

namespace madloom {
namespace {

template <class Port>
Result<std::unique_ptr<MadPort>> as_mad_port(Result<std::unique_ptr<Port>> port) {
  if (!port) return fail(port.error());
  return std::unique_ptr<MadPort>(std::move(*port));
}

}  // namespace

Result<std::unique_ptr<MadPort>> open_port(const PortChoice& choice) {
  const RemoteAddress fabric = RemoteAddress::from_environment();
  if (fabric.socket.empty()) return as_mad_port(UmadPort::open(choice));
  return as_mad_port(RemotePort::open(fabric, choice.adapter_name, choice.number));
}

Result<std::vector<Adapter>> host_adapters() {
  const RemoteAddress fabric = RemoteAddress::from_environment();
  if (fabric.socket.empty()) return umad_adapters();
  const auto host = RemoteHost::connect(fabric);
  if (!host) return fail(host.error());
  return host->adapters();
}

}  // namespace madloom
