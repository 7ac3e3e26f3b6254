// Tests fabric software on a private fabric in the same process. Its time is virtual, so the
// timeouts below take none.

#include <gtest/gtest.h>

#include "madloom/client/client.hpp"
#include "madloom/fabric/local_port.hpp"
#include "madloom/topology/load.hpp"

using namespace madloom;

/// The code under test: how many ports of the first switch lead to a node that answers.
Task<Result<unsigned>> count_neighbours(Client& client) {
  const SmpRoute leaf = SmpRoute().then(1);
  const auto info = co_await client.smp.get<NodeInfo>(leaf);
  if (!info) co_return fail(info.error());
  unsigned count = 0;
  for (unsigned port = 1; port <= (*info)[NodeInfo::num_ports]; ++port) {
    if (co_await client.smp.get<NodeInfo>(leaf.then(port))) ++count;
  }
  co_return count;
}

TEST(CountNeighbours, LeavesOutAPulledCable) {
  Fabric fabric(load_topology("fat-tree:4").or_throw());
  hardware::Network& network = fabric.network();
  LocalPort port(fabric, network.find_end_port("host00000 mlx5_0").or_throw());
  Client client(port);
  EXPECT_EQ(client.run(count_neighbours(client)).or_throw(), 4U);

  network.disconnect(network[network.find_end_port("host00001 mlx5_0").or_throw()]);
  EXPECT_EQ(client.run(count_neighbours(client)).or_throw(), 3U);
  EXPECT_GE(fabric.now(), TimePoint(std::chrono::seconds(3)));
}
