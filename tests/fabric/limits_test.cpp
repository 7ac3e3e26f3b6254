#include "fabric/workbench.hpp"

namespace madloom {
namespace {

/// Sends SMPs that nobody waits for, or reads the answers to.
void flood(Workbench& x, unsigned count, const SendOptions& options) {
  const AgentId agent = must(x.home.register_agent({MgmtClass::subnet_lid_routed}));
  Smp mad;
  Editor<MadHeader> header(mad.bytes);
  header.set(MadHeader::base_version, BaseVersion::infiniband)
      .set(MadHeader::mgmt_class, MgmtClass::subnet_lid_routed)
      .set(MadHeader::class_version, 1)
      .set(MadHeader::method, Method::get)
      .set(MadHeader::attribute_id, NodeInfo::id);
  for (unsigned tid = 0; tid < count; ++tid) {
    header.set(MadHeader::tid_low, tid);
    must(x.home.send(agent, smp_address(lid_a), mad.bytes, options));
  }
}

TEST(FabricLimits, DelayedPacketsPastTheLimitAreLostAndCounted) {
  Workbench x;
  x.control("delay a 10s");
  flood(x, 262'144 + 5, {});
  EXPECT_EQ(x.fabric.transit().packets_in_flight(), 262'144);
  EXPECT_EQ(x.lost(hardware::Loss::queue_full), 5);
}

TEST(FabricLimits, RecordsThatAPrivatePortDoesNotReadAreDroppedAndCounted) {
  Workbench x;
  flood(x, max_unread_records + 5, {1s});
  EXPECT_EQ(x.fabric.stats().engines.dropped(Drop::client_not_reading), 5);
}

}  // namespace
}  // namespace madloom
