#include "madloom/umad/umad_adapters.hpp"

#include <algorithm>
#include <memory>

#include <endian.h>
#include <infiniband/umad.h>

namespace madloom {
namespace {

template <std::size_t Size>
std::string text_of(const char (&text)[Size]) {
  return {text, strnlen(text, Size)};
}

LinkLayer link_layer_of(const umad_port_t& port) {
  if (text_of(port.link_layer) == "Ethernet") return LinkLayer::ethernet;
  // Linux calls Omni-Path's link layer InfiniBand too. Only the driver's name tells them apart.
  return text_of(port.ca_name).starts_with("hfi1") ? LinkLayer::omni_path : LinkLayer::infiniband;
}

PortStatus status_of(const umad_port_t& port) {
  PortStatus status{.adapter_name = text_of(port.ca_name),
                    .number = static_cast<unsigned>(port.portnum),
                    .link_layer = link_layer_of(port),
                    .state = static_cast<PortState>(port.state),
                    .physical_state = static_cast<PhysicalState>(port.phys_state),
                    // libibumad drops the fraction of 1xSDR.
                    .gigabits_per_second = port.rate == 2 ? 2.5 : port.rate,
                    .lid = Lid{port.base_lid},
                    .lmc = port.lmc,
                    .sm_lid = Lid{port.sm_lid},
                    .sm_sl = port.sm_sl,
                    .capability_mask = be32toh(port.capmask),
                    .gid = Gid::from(be64toh(port.gid_prefix), Guid{be64toh(port.port_guid)})};
  for (const std::uint16_t pkey : std::span(port.pkeys, port.pkeys_size)) {
    status.pkeys.push_back(PKey{pkey});
  }
  return status;
}

Adapter adapter_of(const umad_ca_t& ca) {
  Adapter adapter{.name = text_of(ca.ca_name),
                  .type = static_cast<NodeType>(ca.node_type),
                  .guid = Guid{be64toh(ca.node_guid)},
                  .system_image_guid = Guid{be64toh(ca.system_guid)},
                  .model = text_of(ca.ca_type),
                  .firmware_version = text_of(ca.fw_ver)};
  for (const umad_port_t* port : ca.ports) {
    if (port != nullptr) adapter.ports.push_back(status_of(*port));
  }
  return adapter;
}

}  // namespace

Result<std::vector<Adapter>> umad_adapters() {
  const std::unique_ptr<umad_device_node, decltype(&umad_free_ca_device_list)> devices(
      umad_get_ca_device_list(), umad_free_ca_device_list);
  std::vector<Adapter> adapters;
  for (const umad_device_node* device = devices.get(); device != nullptr; device = device->next) {
    umad_ca_t ca{};
    // As in ibstat, a device that libibumad cannot describe is one that it could not open either.
    if (umad_get_ca(device->ca_name, &ca) < 0) continue;
    adapters.push_back(adapter_of(ca));
    umad_release_ca(&ca);
  }
  if (devices && adapters.empty()) {
    return fail(std::errc::io_error, "cannot read the description of {}", devices->ca_name);
  }
  // By length first, so that mlx5_2 comes before mlx5_10.
  const auto order = [](const Adapter& adapter) {
    const std::string_view name = adapter.name;
    return std::tuple(name.substr(0, name.find_last_not_of("0123456789") + 1), name.size(), name);
  };
  std::ranges::sort(adapters, {}, order);
  return adapters;
}

Result<PortStatus> umad_port_status(const std::string& adapter_name, unsigned number) {
  umad_port_t port{};
  if (umad_get_port(adapter_name.c_str(), static_cast<int>(number), &port) < 0) {
    return fail(std::errc::no_such_device, "cannot read the state of {} port {}", adapter_name,
                number);
  }
  PortStatus status = status_of(port);
  umad_release_port(&port);
  return status;
}

}  // namespace madloom
