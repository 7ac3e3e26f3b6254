// The functions that the original answers from sysfs.

#include <algorithm>
#include <cstring>

#include "madloom/dropin/abi.hpp"
#include "madloom/ipc/remote_host.hpp"

namespace madloom::dropin {
namespace {

Result<RemoteHost> connect() { return RemoteHost::connect(RemoteAddress::from_environment()); }

Result<std::vector<Adapter>> adapters() {
  return connect().and_then([](const RemoteHost& host) { return host.adapters(); });
}

Result<RemoteHost::Choice> choose(const char* ca_name, int portnum) {
  return connect().and_then([&](const RemoteHost& host) {
    return host.choose_port(ca_name == nullptr ? "" : ca_name, portnum);
  });
}

template <std::size_t Size>
void copy_text(char (&target)[Size], std::string_view text) {
  std::fill(target + text.copy(target, Size - 1), target + Size, 0);
}

// Callers free what they get with the release functions, or with free itself.
bool fill_port(umad_port_t& port, const PortStatus& status) {
  port = {.portnum = static_cast<int>(status.number),
          .base_lid = raw(status.lid),
          .lmc = status.lmc,
          .sm_lid = raw(status.sm_lid),
          .sm_sl = status.sm_sl,
          .state = raw(status.state),
          .phys_state = raw(status.physical_state),
          .rate = static_cast<unsigned>(status.gigabits_per_second),
          .capmask = htobe32(status.capability_mask),
          .gid_prefix = htobe64(status.gid.prefix()),
          .port_guid = htobe64(raw(status.gid.guid())),
          .pkeys_size = static_cast<unsigned>(status.pkeys.size()),
          .pkeys = static_cast<uint16_t*>(std::calloc(status.pkeys.size(), sizeof(uint16_t)))};
  copy_text(port.ca_name, status.adapter_name);
  copy_text(port.link_layer, "InfiniBand");
  if (port.pkeys == nullptr) return false;
  std::ranges::transform(status.pkeys, port.pkeys, [](PKey key) { return raw(key); });
  return true;
}

// A virtual adapter has its SMI and its GSI on one device.
void fill_pair(umad_ca_pair* pairs, std::size_t index, const std::string& name, unsigned port) {
  UmadCaPair& pair = reinterpret_cast<UmadCaPair*>(pairs)[index];
  copy_text(pair.smi_name, name);
  copy_text(pair.gsi_name, name);
  pair.smi_preferred_port = pair.gsi_preferred_port = port;
}

}  // namespace
}  // namespace madloom::dropin

using namespace madloom;
using namespace madloom::dropin;

int umad_init() { return 0; }

int umad_done() { return 0; }

int umad_get_cas_names(char cas[][UMAD_CA_NAME_LEN], int max) {
  const auto all = adapters();
  if (!all) return refuse_and_explain(all.error());
  const int count = std::clamp(max, 0, static_cast<int>(all->size()));
  for (int index = 0; index < count; ++index) copy_text(cas[index], (*all)[index].name);
  return count;
}

int umad_get_ca(const char* ca_name, umad_ca_t* ca) {
  const auto choice = choose(ca_name, 0);
  if (!choice) return refuse_and_explain(choice.error());
  const Adapter& adapter = choice->adapter;
  *ca = {.node_type = raw(adapter.type),
         .node_guid = htobe64(raw(adapter.guid)),
         .system_guid = htobe64(raw(adapter.system_image_guid))};
  copy_text(ca->ca_name, adapter.name);
  copy_text(ca->fw_ver, adapter.firmware_version);
  copy_text(ca->ca_type, adapter.model);
  copy_text(ca->hw_ver, "0");
  for (const PortStatus& status : adapter.ports) {
    if (status.number >= UMAD_CA_MAX_PORTS) continue;
    ca->numports = std::max(ca->numports, static_cast<int>(status.number));
    auto* port = ca->ports[status.number] =
        static_cast<umad_port_t*>(std::malloc(sizeof(umad_port_t)));
    if (port == nullptr || !fill_port(*port, status)) {
      umad_release_ca(ca);
      return refuse(ENOMEM);
    }
  }
  return 0;
}

int umad_release_ca(umad_ca_t* ca) {
  if (ca == nullptr) return refuse(ENODEV);
  for (int number = 0; number <= ca->numports; ++number) {
    if (ca->ports[number] != nullptr) umad_release_port(ca->ports[number]);
    std::free(std::exchange(ca->ports[number], nullptr));
  }
  return 0;
}

int umad_get_port(const char* ca_name, int portnum, umad_port_t* port) {
  const auto choice = choose(ca_name, portnum);
  if (!choice) return refuse_and_explain(choice.error());
  return fill_port(*port, choice->port) ? 0 : refuse(ENOMEM);
}

int umad_release_port(umad_port_t* port) {
  if (port == nullptr) return refuse(ENODEV);
  std::free(std::exchange(port->pkeys, nullptr));
  port->pkeys_size = 0;
  return 0;
}

int umad_get_ca_portguids(const char* ca_name, __be64* portguids, int max) {
  umad_ca_t ca;
  if (const int failure = umad_get_ca(ca_name, &ca); failure < 0) return failure;
  const int count = portguids == nullptr ? 0 : ca.numports + 1;
  for (int number = 0; number < count && count <= max; ++number) {
    portguids[number] = ca.ports[number] == nullptr ? 0 : ca.ports[number]->port_guid;
  }
  umad_release_ca(&ca);
  return count > max && count > 0 ? refuse(ENOMEM) : count;
}

int umad_get_issm_path(const char* ca_name, int portnum, char path[], int max) {
  const auto reply = connect().and_then([&](const RemoteHost& host) {
    return host.choose_port(ca_name == nullptr ? "" : ca_name, portnum)
        .and_then([&](const RemoteHost::Choice& port) {
          return host.ask(ipc::Operation::issm_path, port);
        });
  });
  if (!reply) return refuse_and_explain(reply.error());
  if (std::ssize(reply->body) >= max) return refuse(ENAMETOOLONG);
  std::memcpy(path, reply->body.c_str(), reply->body.size() + 1);
  return 0;
}

umad_device_node* umad_get_ca_device_list() {
  const auto all = adapters();
  errno = 0;
  if (!all) {
    refuse_and_explain(all.error());
    return nullptr;
  }
  umad_device_node* head = nullptr;
  umad_device_node** tail = &head;
  for (const Adapter& adapter : *all) {
    *tail = new umad_device_node{nullptr, ::strdup(adapter.name.c_str())};
    tail = &(*tail)->next;
  }
  return head;
}

void umad_free_ca_device_list(umad_device_node* head) {
  while (head != nullptr) {
    std::free(const_cast<char*>(head->ca_name));
    delete std::exchange(head, head->next);
  }
}

int umad_sort_ca_device_list(umad_device_node** head, size_t /*size*/) {
  std::vector<umad_device_node*> nodes;
  for (umad_device_node* node = *head; node != nullptr; node = node->next) nodes.push_back(node);
  std::ranges::sort(nodes, {}, [](const auto* node) { return std::string_view(node->ca_name); });
  for (umad_device_node* node : nodes) head = &(*head = node)->next;
  *head = nullptr;
  return 0;
}

int umad_get_smi_gsi_pairs(umad_ca_pair* cas, size_t max) {
  const auto all = adapters();
  if (!all) return refuse_and_explain(all.error());
  const std::size_t count = std::min(max, all->size());
  for (std::size_t index = 0; index < count; ++index) {
    const auto choice = choose((*all)[index].name.c_str(), 0);
    if (!choice) return refuse_and_explain(choice.error());
    fill_pair(cas, index, choice->adapter.name, choice->port.number);
  }
  return static_cast<int>(count);
}

int umad_get_smi_gsi_pair_by_ca_name(const char* devname, uint8_t portnum, umad_ca_pair* ca_pair,
                                     unsigned /*enforce_smi*/) {
  const auto choice = choose(devname, portnum);
  if (!choice) return refuse_and_explain(choice.error());
  fill_pair(ca_pair, 0, choice->adapter.name, choice->port.number);
  return 0;
}
