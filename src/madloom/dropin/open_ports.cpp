// Opening ports and registering agents.

#include "madloom/dropin/open_ports.hpp"

#include <cstring>
#include <map>

#include "madloom/dropin/abi.hpp"

namespace madloom::dropin {
namespace {

constexpr std::uint32_t openib_oui = 0x001405;

/// libibumad's interface leaves no other place for this than a global.
struct PortTable {
  std::mutex mutex;
  std::map<int, std::shared_ptr<OpenPort>> ports;
};

PortTable& port_table() {
  // Never destroyed: other threads may still be using their ports while the program exits.
  static auto* const table = [] {
    // A child must not inherit the lock from a thread that it does not have.
    const auto unlock = [] { port_table().mutex.unlock(); };
    ::pthread_atfork([] { port_table().mutex.lock(); }, unlock, unlock);
    return new PortTable;
  }();
  return *table;
}

/// The agent's id, or the negative errno of the kernel's refusal.
int register_agent(int portid, AgentSpec spec, unsigned rmpp_version, const void* method_mask) {
  const auto port = find_port(portid);
  if (!port) return refuse(EBADF);
  if (rmpp_version > 1) return refuse(EINVAL);
  if (rmpp_version == 1 && spec.mgmt_class != MgmtClass::none && !is_rmpp_class(spec.mgmt_class)) {
    return refuse(EINVAL);
  }
  if (rmpp_version == 1 && spec.rmpp == RmppMode::none) spec.rmpp = RmppMode::stack;
  if (method_mask != nullptr) {
    std::memcpy(spec.methods.words.data(), method_mask, sizeof spec.methods.words);
  }
  const PortLock lock(port->send_mutex);
  const auto agent = port->remote->register_agent(spec);
  return agent ? static_cast<int>(raw(*agent)) : refuse(errno_of(agent.error()));
}

}  // namespace

std::shared_ptr<OpenPort> find_port(int portid) {
  PortTable& table = port_table();
  const std::lock_guard lock(table.mutex);
  const auto found = table.ports.find(portid);
  return found == table.ports.end() ? nullptr : found->second;
}

}  // namespace madloom::dropin

using namespace madloom;
using namespace madloom::dropin;

int umad_open_port(const char* ca_name, int portnum) {
  auto remote = RemotePort::open(RemoteAddress::from_environment(),
                                 ca_name == nullptr ? "" : ca_name, portnum);
  if (!remote) return refuse_and_explain(remote.error());
  const int portid = (*remote)->channel().fd();
  auto port = std::make_shared<OpenPort>();
  port->remote = std::move(*remote);
  const std::lock_guard lock(port_table().mutex);
  // A program that closed an earlier port with close() has left its entry, whose number is now
  // ours.
  if (auto& stale = port_table().ports[portid]) stale->remote->channel().forget_fd();
  port_table().ports[portid] = std::move(port);
  return portid;
}

int umad_open_smi_port(const char* ca_name, int portnum) {
  return umad_open_port(ca_name, portnum);
}

int umad_close_port(int portid) {
  const auto port = find_port(portid);
  const std::lock_guard lock(port_table().mutex);
  port_table().ports.erase(portid);
  return 0;
}

int umad_get_fd(int portid) {
  const auto port = find_port(portid);
  return port ? port->remote->fd() : portid;
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)]) {
  const AgentSpec spec{.mgmt_class = static_cast<MgmtClass>(mgmt_class),
                       .class_version = static_cast<std::uint8_t>(mgmt_version),
                       .oui = openib_oui};
  const int agent = register_agent(portid, spec, rmpp_version, method_mask);
  return agent < 0 ? -EPERM : agent;
}

int umad_register_oui(int portid, int mgmt_class, uint8_t rmpp_version, uint8_t oui[3],
                      long method_mask[16 / sizeof(long)]) {
  if (mgmt_class > UINT8_MAX || !has_oui(static_cast<MgmtClass>(mgmt_class))) return -EINVAL;
  const AgentSpec spec{.mgmt_class = static_cast<MgmtClass>(mgmt_class),
                       .oui = static_cast<std::uint32_t>(load_bits(oui, bits(0, 24)))};
  const int agent = register_agent(portid, spec, rmpp_version, method_mask);
  return agent < 0 ? -EPERM : agent;
}

int umad_register2(int port_fd, umad_reg_attr* attr, uint32_t* agent_id) {
  if (attr == nullptr || agent_id == nullptr) return EINVAL;
  if ((attr->flags & ~uint32_t{UMAD_USER_RMPP}) != 0) {
    attr->flags = UMAD_USER_RMPP;
    return -refuse(EINVAL);
  }
  const AgentSpec spec{.mgmt_class = static_cast<MgmtClass>(attr->mgmt_class),
                       .class_version = attr->mgmt_class_version,
                       .rmpp = attr->flags == UMAD_USER_RMPP ? RmppMode::user : RmppMode::none,
                       .oui = attr->oui};
  const int agent = register_agent(port_fd, spec, attr->rmpp_version, attr->method_mask);
  if (agent < 0) return -agent;
  *agent_id = agent;
  return 0;
}

int umad_unregister(int portid, int agentid) {
  const auto port = find_port(portid);
  if (!port) {
    errno = EBADF;
    return -1;
  }
  const PortLock lock(port->send_mutex);
  const auto done = port->remote->unregister_agent(static_cast<AgentId>(agentid));
  if (done) return 0;
  errno = errno_of(done.error());
  return -1;
}
