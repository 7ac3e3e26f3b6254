#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "madloom/fabric/fabric.hpp"
#include "madloom/port/adapter.hpp"

// A fabric's nodes as the software on them sees them.
namespace madloom {

/// The device name that ends the node's description, as in "node7 mlx5_0", or else "madloomN".
std::string adapter_name(const hardware::Node& node, std::size_t position);

PortStatus describe_port(const Fabric& fabric, const hardware::Port& port, std::string name);

/// One of the devices of a host.
struct HostAdapter {
  std::string name;
  hardware::Port* default_port = nullptr;
  bool is_port_named = false;  ///< Then it stays the default even while its link is down.
};

/// `hosts` holds one `NODE` or `NODE[PORT]` a line. If it is empty, `fallback` is the host.
Result<std::vector<HostAdapter>> find_host(Fabric& fabric, std::string_view hosts,
                                           PortRef fallback);

Adapter describe_adapter(const Fabric& fabric, const HostAdapter& adapter);

}  // namespace madloom
