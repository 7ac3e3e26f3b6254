#include "madloom/server/sysfs.hpp"

#include <algorithm>
#include <array>

#include "madloom/hardware/counter_attributes.hpp"
#include "madloom/wire/port_counters.hpp"

namespace madloom {
namespace {

using Basic = PortCounters;
using Extended = PortCountersExtended;

struct CounterFile {
  std::string_view name;
  FieldInfo field;  // Linux reads errors from PortCounters, so they stop where its fields do.
};

constexpr std::array<CounterFile, 21> counter_files{{
    {"symbol_error", Basic::symbol_error_counter},
    {"link_error_recovery", Basic::link_error_recovery_counter},
    {"link_downed", Basic::link_downed_counter},
    {"port_rcv_errors", Basic::port_rcv_errors},
    {"port_rcv_remote_physical_errors", Basic::port_rcv_remote_physical_errors},
    {"port_rcv_switch_relay_errors", Basic::port_rcv_switch_relay_errors},
    {"port_xmit_discards", Basic::port_xmit_discards},
    {"port_xmit_constraint_errors", Basic::port_xmit_constraint_errors},
    {"port_rcv_constraint_errors", Basic::port_rcv_constraint_errors},
    {"local_link_integrity_errors", Basic::local_link_integrity_errors},
    {"excessive_buffer_overrun_errors", Basic::excessive_buffer_overrun_errors},
    {"VL15_dropped", Basic::vl15_dropped},
    {"port_xmit_wait", Basic::port_xmit_wait},
    {"port_xmit_data", Extended::port_xmit_data},
    {"port_rcv_data", Extended::port_rcv_data},
    {"port_xmit_packets", Extended::port_xmit_pkts},
    {"port_rcv_packets", Extended::port_rcv_pkts},
    {"unicast_xmit_packets", Extended::port_unicast_xmit_pkts},
    {"unicast_rcv_packets", Extended::port_unicast_rcv_pkts},
    {"multicast_xmit_packets", Extended::port_multicast_xmit_pkts},
    {"multicast_rcv_packets", Extended::port_multicast_rcv_pkts},
}};

struct Folder {
  std::string& listing;
  std::string path;

  template <class... Args>
  void add(std::string_view name, fmt::format_string<Args...> format, Args&&... args) const {
    listing += fmt::format("{}/{}", path, name) + '\0';
    listing += fmt::format(format, std::forward<Args>(args)...) + '\n' + '\0';
  }
};

std::string in_groups(std::uint64_t value) {
  return fmt::format("{:04x}:{:04x}:{:04x}:{:04x}", value >> 48, value >> 32 & 0xFFFF,
                     value >> 16 & 0xFFFF, value & 0xFFFF);
}

void add_port(const Folder& folder, const hardware::Port& port, const PortStatus& status) {
  constexpr std::array<std::string_view, 5> states{"NOP", "DOWN", "INIT", "ARMED", "ACTIVE"};
  const LinkRate rate = port.active_rate();
  folder.add("state", "{}: {}", raw(status.state), states.at(raw(status.state)));
  folder.add("phys_state", "{}: {}", raw(status.physical_state), to_string(status.physical_state));
  folder.add("rate", "{:g} Gb/sec ({}X {})", status.gigabits_per_second, raw(rate.width),
             to_string(rate.speed));
  folder.add("link_layer", "InfiniBand");
  folder.add("lid", "{:#x}", raw(status.lid));
  folder.add("lid_mask_count", "{}", status.lmc);
  folder.add("sm_lid", "{:#x}", raw(status.sm_lid));
  folder.add("sm_sl", "{}", status.sm_sl);
  folder.add("cap_mask", "{:#010x}", status.capability_mask);
  folder.add("gids/0", "{}:{}", in_groups(status.gid.prefix()), in_groups(raw(status.gid.guid())));
  for (std::size_t index = 0; index < status.pkeys.size(); ++index) {
    folder.add(fmt::format("pkeys/{}", index), "{:#06x}", raw(status.pkeys[index]));
  }
  const auto& bindings = hardware::find_counter_attribute(Extended::id)->bindings;
  for (const CounterFile& file : counter_files) {
    const auto binding =
        std::ranges::find(bindings, file.field.name, &hardware::CounterAttribute::Binding::name);
    folder.add(fmt::format("counters/{}", file.name), "{}",
               std::min(port.counters.get(binding->counter), file.field.range.max()));
  }
}

}  // namespace

std::string describe_sysfs(Fabric& fabric, std::span<const HostAdapter> adapters) {
  constexpr std::array<std::string_view, 4> node_types{"", "CA", "switch", "router"};
  fabric.transit().traffic.accrue(fabric.now());
  std::string listing;
  for (const HostAdapter& host_adapter : adapters) {
    const Adapter adapter = describe_adapter(fabric, host_adapter);
    const hardware::Node& node = *host_adapter.default_port->node;
    const Folder folder{listing, "class/infiniband/" + adapter.name};
    folder.add("node_type", "{}: {}", raw(adapter.type), node_types.at(raw(adapter.type)));
    folder.add("node_guid", "{}", in_groups(raw(adapter.guid)));
    folder.add("sys_image_guid", "{}", in_groups(raw(adapter.system_image_guid)));
    folder.add("node_desc", "{}", node.identity->description.c_str());
    folder.add("fw_ver", "{}", adapter.firmware_version);
    folder.add("hca_type", "{}", adapter.model);
    folder.add("hw_rev", "0");
    folder.add("board_id", "madloom");
    for (const PortStatus& status : adapter.ports) {
      add_port({listing, fmt::format("{}/ports/{}", folder.path, status.number)},
               node.port(status.number), status);
    }
  }
  return listing;
}

}  // namespace madloom
