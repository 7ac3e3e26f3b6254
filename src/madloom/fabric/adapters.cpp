#include "madloom/fabric/adapters.hpp"

#include <algorithm>

#include "madloom/base/text.hpp"

namespace madloom {
namespace {

constexpr std::size_t max_adapters_per_host = 32;
constexpr std::size_t max_name_length = 19;

std::string plain_name(std::size_t position) { return fmt::format("madloom{}", position); }

// Such as mlx5_0 or hfi1_1. The name becomes a folder, so nothing else will do.
bool is_device_name(std::string_view word) {
  const std::size_t underscore = word.rfind('_');
  return word.size() <= max_name_length && underscore != std::string_view::npos && underscore > 0 &&
         parse_number(word.substr(underscore + 1)) &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

}  // namespace

std::string adapter_name(const hardware::Node& node, std::size_t position) {
  const std::string_view description = trim(node.identity->description);
  const std::string_view last_word = description.substr(description.rfind(' ') + 1);
  return is_device_name(last_word) ? std::string(last_word) : plain_name(position);
}

PortStatus describe_port(const Fabric& fabric, const hardware::Port& port, std::string name) {
  const PortInfo& info = port.info;
  PortStatus status{.adapter_name = std::move(name),
                    .number = port.number,
                    .link_layer = fabric.options().link_layer,
                    .state = port.state(),
                    .physical_state = info[PortInfo::physical_state],
                    .gigabits_per_second = gigabits_per_second(port.active_rate()),
                    .lid = port.lid(),
                    .lmc = info[PortInfo::lmc],
                    .sm_lid = info[PortInfo::master_sm_lid],
                    .sm_sl = info[PortInfo::master_sm_sl],
                    .capability_mask = info[PortInfo::capability_mask],
                    .gid = Gid::from(info[PortInfo::gid_prefix], port.guid()),
                    .pkeys = {port.pkeys().begin(), port.pkeys().end()}};
  status.pkeys.resize(port.pkey_capacity());
  return status;
}

Result<std::vector<HostAdapter>> find_host(Fabric& fabric, std::string_view hosts,
                                           PortRef fallback) {
  hardware::Network& network = fabric.network();
  std::vector<HostAdapter> adapters;
  do {
    const std::string_view line = hosts.substr(0, hosts.find('\n'));
    hosts.remove_prefix(std::min(hosts.size(), line.size() + 1));
    const auto found = line.empty() ? fallback : network.find_end_port(line);
    if (!found) return fail(found.error().code, "unknown host: {}", found.error().message);

    hardware::Port& port = network[*found];
    const auto is_same_node = [&](const HostAdapter& other) {
      return other.default_port->node == port.node;
    };
    if (std::ranges::any_of(adapters, is_same_node)) {
      return fail(std::errc::invalid_argument, "the host \"{}\" is named twice", printable(line));
    }
    if (adapters.size() == max_adapters_per_host) {
      return fail(std::errc::invalid_argument, "a host has at most {} adapters",
                  max_adapters_per_host);
    }
    std::string name = adapter_name(*port.node, adapters.size());
    if (std::ranges::count(adapters, name, &HostAdapter::name) > 0)
      name = plain_name(adapters.size());
    adapters.push_back({std::move(name), &port, !line.empty() && network.find(line)->port});
  } while (!hosts.empty());
  return adapters;
}

Adapter describe_adapter(const Fabric& fabric, const HostAdapter& adapter) {
  const hardware::Node& node = *adapter.default_port->node;
  Adapter described{.name = adapter.name,
                    .type = node.identity->type,
                    .guid = node.identity->guid,
                    .system_image_guid = node.identity->system_image_guid,
                    .model = fmt::format("MT{}", node.identity->device_id),
                    .firmware_version = "0.0.0"};
  for (const hardware::Port& port : node.ports()) {
    if (port.is_end_port()) described.ports.push_back(describe_port(fabric, port, adapter.name));
  }
  return described;
}

}  // namespace madloom
