// Lists every node that the SA knows.

#include "madloom/base/text.hpp"
#include "madloom/client/client.hpp"
#include "madloom/host/open_port.hpp"

using namespace madloom;

int main() {
  const auto port = open_port().or_throw();
  Client client(*port);
  for (const NodeRecord& node : client.run(client.sa.table<NodeRecord>()).or_throw()) {
    fmt::print("{:5} {} {}\n", raw(node[NodeRecord::lid]), to_string(node[NodeInfo::node_guid]),
               printable(node[NodeRecord::node_description]));
  }
}
