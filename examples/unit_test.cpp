// Tests fabric software on a private fabric in the same process. Its time is virtual, so the
// timeouts below take none.

#include <gtest/gtest.h>

#include "madloom/client/ping.hpp"
#include "madloom/host/private_fabric.hpp"

using namespace madloom;
using namespace std::chrono_literals;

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
  const auto fabric = PrivateFabric::start("fat-tree:4").or_throw();
  const auto port = fabric->open_port().or_throw();
  Client client(*port);
  EXPECT_EQ(client.run(count_neighbours(client)).or_throw(), 4U);

  fabric->control("Unlink leaf00-00[2]").or_throw();
  const TimePoint start = client.now();
  EXPECT_EQ(client.run(count_neighbours(client)).or_throw(), 3U);
  EXPECT_GE(client.now() - start, 3s);
}

TEST(CountNeighbours, NeedsNoSubnetManager) {
  const auto fabric = PrivateFabric::start("fat-tree:4", {.has_sm = false}).or_throw();
  const auto port = fabric->open_port().or_throw();
  Client client(*port);
  EXPECT_EQ(client.run(count_neighbours(client)).or_throw(), 4U);
  EXPECT_EQ(client.run(client.sa.table<NodeRecord>()).error().code, std::errc::network_unreachable);
}

// The fabric runs a resident client's servers while the test's own client waits.
TEST(Ping, ReachesAServerOnAnotherHost) {
  const auto fabric = PrivateFabric::start("fat-tree:4").or_throw();
  Client& far = *fabric->add_resident_client("host00009 mlx5_0").or_throw();
  const auto server = serve_ping(far, "far").or_throw();

  const auto port = fabric->open_port().or_throw();
  Client client(*port);
  Channel channel(client);
  const Address address = client.address_of(far.port_status().or_throw()->lid).or_throw();
  EXPECT_EQ(client.run(ping(channel, address)).or_throw().host, "far");
}
