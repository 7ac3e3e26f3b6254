// Puts one kind of load on a served fabric. bench/limits.py times it at two sizes.
// Usage: load message MEBIBYTES | clients COUNT | requests COUNT

#include <sys/resource.h>

#include "madloom/base/text.hpp"
#include "madloom/client/client.hpp"
#include "madloom/host/open_port.hpp"

namespace madloom {
namespace {

void send_message_to_self(std::size_t mebibytes) {
  const auto port = open_port().or_throw();
  const AgentSpec spec{MgmtClass{0x30}, 1, RmppMode::stack, 1, {Method::send}};
  const AgentId agent = port->register_agent(spec).or_throw();
  Buffer message(mebibytes << 20);
  Editor<MadHeader>(message)
      .set(MadHeader::base_version, BaseVersion::infiniband)
      .set(MadHeader::mgmt_class, spec.mgmt_class)
      .set(MadHeader::class_version, spec.class_version)
      .set(MadHeader::method, Method::send);
  Editor<VendorHeader>(message).set(VendorHeader::oui, spec.oui);
  Editor<RmppHeader>(message).set(RmppHeader::active, true);
  port->send(agent, {.lid = port->status().or_throw().lid}, message, {}).or_throw();
  std::optional<Received> received;
  while (!(received = port->receive().or_throw())) port->wait(never).or_throw();
  if (received->bytes.size() != message.size()) throw std::runtime_error("it did not arrive whole");
}

Task<> ask(Client& client) { (co_await client.smp.get<NodeInfo>(SmpRoute().then(1))).or_throw(); }

void attach_clients(std::size_t count) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  std::vector<std::unique_ptr<MadPort>> ports;
  while (ports.size() < count) {
    Client client(*ports.emplace_back(open_port().or_throw()));
    client.run(ask(client)).or_throw();
  }
}

void send_before_reading(std::size_t count) {
  const auto port = open_port().or_throw();
  Client client(*port);
  client.smp.channel().set_options({.window = count});
  TaskGroup askers(client);
  while (askers.size() < count) askers.spawn(ask(client));
  client.run(askers.join()).or_throw();
}

}  // namespace
}  // namespace madloom

int main(int argc, char** argv) {
  using namespace madloom;
  const auto size = argc == 3 ? parse_number(argv[2]) : std::nullopt;
  if (!size) return 2;
  const std::string_view kind = argv[1];
  if (kind == "message") {
    send_message_to_self(*size);
  } else if (kind == "clients") {
    attach_clients(*size);
  } else if (kind == "requests") {
    send_before_reading(*size);
  } else {
    return 2;
  }
}
