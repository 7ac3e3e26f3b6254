// Reads the counters of every connected port, 64 at a time. A dead node costs only its own lines.

#include "madloom/client/client.hpp"
#include "madloom/host/open_port.hpp"

using namespace madloom;

Task<> show(Client& client, Lid lid, unsigned port) {
  const auto reading = co_await client.performance.read(lid, port);
  if (!reading) co_return fmt::print(stderr, "{}\n", reading.error().message);
  fmt::print("LID {} port {} sent {} packets\n", raw(lid), port,
             (*reading)[PortCountersExtended::port_xmit_pkts].value_or(0));
}

int main() {
  const auto port = open_port().or_throw();
  Client client(*port);
  const auto links = client.run(client.sa.table<LinkRecord>()).or_throw();
  const auto show_end = [&](const LinkRecord& link) {
    return show(client, link[LinkRecord::from_lid], link[LinkRecord::from_port]);
  };
  client.run(for_each(client, links, 64, show_end)).or_throw();
}
