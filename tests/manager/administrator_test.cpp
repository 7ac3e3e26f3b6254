#include <set>

#include <gmock/gmock.h>

#include "madloom/client/client.hpp"
#include "madloom/client/subscription.hpp"
#include "madloom/manager/managed_fabric.hpp"
#include "madloom/topology/load.hpp"
#include "madloom/wire/sa_records.hpp"
#include "support/results.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A client on host 5, away from the SM. Host N has LID N + 1.
struct Customer {
  explicit Customer(std::string_view spec = "fat-tree:4") : Customer(must(load_topology(spec))) {}
  explicit Customer(Topology topology) : sim(must(ManagedFabric::start(std::move(topology)))) {}

  void control(std::string_view line) const { must(sim->control(line)); }
  std::uint64_t packets() const { return sim->fabric().transit().stats().packets; }

  template <class Record>
  std::vector<Record> table(const Query<Record>& query = {}) {
    return must(client.run(client.sa.table(query)));
  }

  template <class T>
  MadStatus refusal(Task<Result<T>> task) {
    const auto answer = client.run(std::move(task));
    return MadStatus{answer ? std::uint16_t{0} : answer.error().mad_status};
  }

  std::unique_ptr<Subscription> subscribe(std::vector<InformInfo> filters) {
    return must(client.run(Subscription::start(client.sa, std::move(filters))));
  }

  /// The notices of the next ten seconds, as "65 host00003 mlx5_0".
  std::vector<std::string> notices(Subscription& subscription) {
    std::vector<std::string> seen;
    const TimePoint end = client.now() + 10s;
    while (const auto event = must(client.run(until(client, end, subscription.next())))) {
      const Notice& notice = event->notice.value();
      const TrapNumber trap = notice[Notice::trap_number];
      const Gid gid =
          trap >= TrapNumber::link_state_changed
              ? notice[Notice::issuer_gid]
              : View<ServiceTrapDetails>(notice[Notice::data_details])[ServiceTrapDetails::gid];
      hardware::Network& network = sim->fabric().network();
      const NodeIndex node = must(network.find(to_string(gid.guid()))).node;
      seen.push_back(fmt::format("{} {}", raw(trap), network.topology().nodes[node].description));
    }
    return seen;
  }

  std::unique_ptr<ManagedFabric> sim;
  std::unique_ptr<LocalPort> port = must(sim->open_port("host00005 mlx5_0"));
  Client client{*port};
};

Query<PathRecord> path(unsigned slid, unsigned dlid) {
  return Query<PathRecord>().where(PathRecord::slid, Lid{slid}).where(PathRecord::dlid, Lid{dlid});
}

TEST(BuiltinSa, SendsATableWholeThroughFaults) {
  Customer x("fat-tree:8");
  const auto clean = x.table<PortInfoRecord>();
  for (const char* fault : {"loss 5", "duplicate 10", "reorder 10"}) x.control(fault);
  EXPECT_EQ(x.table<PortInfoRecord>(), clean);
  EXPECT_GT(x.sim->fabric().transit().stats().lost(hardware::Loss::injected), 0U);
}

TEST(BuiltinSa, RefusesWhatItDoesNotHave) {
  Customer x;
  SaClient& sa = x.client.sa;
  EXPECT_EQ(x.refusal(sa.table<GuidInfoRecord>()), MadStatus::unsupported_attribute);
  EXPECT_EQ(x.refusal(sa.set<NodeRecord>({})), MadStatus::unsupported_attribute);
  EXPECT_EQ(x.refusal(sa.remove<LinkRecord>({})), MadStatus::unsupported_attribute);
  EXPECT_EQ(x.refusal(sa.table<MultiPathRecord>()), MadStatus::unsupported_attribute);
  EXPECT_EQ(x.refusal(sa.trace(path(1, 2))), MadStatus::unsupported_method);
}

TEST(BuiltinSa, RefusesAllPathsOfALargeFabricButNotSomeOfThem) {
  Customer x("fat-tree:20");
  EXPECT_EQ(x.refusal(x.client.sa.table<PathRecord>()), sa_status::no_resources);
  EXPECT_EQ(x.refusal(x.client.sa.get<PathRecord>()), sa_status::too_many_records);
  EXPECT_EQ(x.table(Query<PathRecord>().where(PathRecord::slid, Lid{7})).size(), 2500U);
}

TEST(BuiltinSa, RefusesAMultiPathRecordThatLacksItsGids) {
  Customer x;
  Query<MultiPathRecord> query;
  const auto ask = [&] {
    const SaRequest request{Method::get_multi, &schema_for<MultiPathRecord>, query.record.bytes,
                            query.component_mask};
    return x.refusal(x.client.sa.ask(request, [](Bytes) {}));
  };
  EXPECT_EQ(ask(), sa_status::insufficient_components);
  query.where(MultiPathRecord::sgid_count, 255).where(MultiPathRecord::dgid_count, 255);
  EXPECT_EQ(ask(), sa_status::invalid_request);
}

TEST(BuiltinSa, GivesEachPairOfLidsOnceAndDisjointOnesFirst) {
  Topology tree = must(load_topology("fat-tree:4"));
  tree[{1, 1}].lid = Lid{100};
  tree[{1, 1}].lmc = 2;
  tree[{9, 1}].lid = Lid{200};
  tree[{9, 1}].lmc = 1;
  Query<PathRecord> query;
  query.where(PathRecord::sgid, Gid::from(default_gid_prefix, tree[{1, 1}].guid))
      .where(PathRecord::dgid, Gid::from(default_gid_prefix, tree[{9, 1}].guid));
  Customer x(std::move(tree));
  const auto lids = [&] {
    std::set<std::pair<unsigned, unsigned>> pairs;
    for (const PathRecord& found : x.table(query)) {
      EXPECT_TRUE(pairs.emplace(raw(found[PathRecord::slid]), raw(found[PathRecord::dlid])).second);
    }
    return pairs;
  };
  EXPECT_EQ(lids().size(), 8U);
  query.where(PathRecord::numb_path, 2);
  EXPECT_THAT(lids(), ElementsAre(std::pair(100, 200), std::pair(101, 201)));
  EXPECT_THAT(x.table(Query<NodeRecord>().where(NodeRecord::lid, Lid{103})), testing::SizeIs(1));
}

TEST(BuiltinSa, GivesUpASearchThatRejectsMorePathsThanATableHolds) {
  Topology tree = must(load_topology("fat-tree:4"));
  for (NodeIndex host = 0; host < 16; ++host) tree[{host, 1}].lmc = 7;
  Customer x(std::move(tree));
  Query<PathRecord> query;
  query.where(PathRecord::numb_path, 1).where(PathRecord::raw_traffic, true);
  EXPECT_EQ(x.refusal(x.client.sa.table(query)), sa_status::no_resources);
}

TEST(BuiltinSa, GetMultiGivesEveryPathOfPortsWithManyLidsOrFails) {
  Topology tree = must(load_topology("fat-tree:4"));
  std::vector<Gid> gids;
  for (NodeIndex node = 1; node <= 4; ++node) {
    tree[{node, 1}].lid = Lid{64 * node};
    tree[{node, 1}].lmc = node == 4 ? 4 : 3;
    gids.push_back(Gid::from(default_gid_prefix, tree[{node, 1}].guid));
  }
  Customer x(std::move(tree));
  const std::vector<Gid> three(gids.begin(), gids.end() - 1);
  EXPECT_EQ(must(x.client.run(x.client.sa.paths(three, three))).size(), 9U * 64);
  EXPECT_EQ(code_of(x.client.run(x.client.sa.paths({gids[0]}, {gids[3]}))),
            std::errc::result_out_of_range);
}

TEST(BuiltinSa, ForgetsAPortThatHasLeft) {
  Customer x;
  const Guid guid = x.table<NodeRecord>().at(3)[NodeInfo::port_guid];
  const auto by_guid = Query<NodeRecord>().where(NodeInfo::port_guid, guid);
  EXPECT_EQ(x.table(by_guid).size(), 1U);
  x.control("Unlink \"host00003 mlx5_0\"");
  EXPECT_THAT(x.table(by_guid), IsEmpty());
  EXPECT_THAT(x.table(path(1, 4)), IsEmpty());
  EXPECT_EQ(x.table<NodeRecord>().size(), 35U);
}

TEST(BuiltinSa, IsBusyWhenTold) {
  Customer x;
  x.control("sa busy 100");
  EXPECT_EQ(x.refusal(x.client.sa.table<NodeRecord>()), MadStatus::busy);
  x.control("sa busy 30");
  const TimePoint start = x.client.now();
  for (int round = 0; round < 20; ++round) EXPECT_EQ(x.table(path(1, 2)).size(), 1U);
  EXPECT_GT(x.client.now(), start);
}

TEST(BuiltinSa, RedirectsToWhereverItWasLastMoved) {
  Customer x;
  for (const auto& [command, lid] : {std::pair("sa redirect \"host00009 mlx5_0\"", 10U),
                                     {"sa redirect core0000", 17U},
                                     {"sa redirect", 1U}}) {
    x.control(command);
    EXPECT_EQ(x.table<NodeRecord>().size(), 36U);
    EXPECT_EQ(x.client.sa.channel().peer()->lid, Lid{lid});
  }
  x.control("Unlink core0001");
  EXPECT_THAT(x.sim->control("sa redirect core0001").error().message,
              HasSubstr("not in the subnet"));
}

TEST(Notices, TellOfPortsThatLeaveAndReturnInOrderDespiteLoss) {
  Customer x;
  const auto subscription = x.subscribe(
      {notices_of(TrapNumber::port_in_service), notices_of(TrapNumber::port_out_of_service)});
  x.control("loss 30");
  x.control("Unlink leaf03-01");
  x.control("ReLink leaf03-01");
  EXPECT_THAT(x.notices(*subscription),
              ElementsAre("65 host00014 mlx5_0", "65 host00015 mlx5_0", "65 leaf03-01",
                          "64 host00014 mlx5_0", "64 host00015 mlx5_0", "64 leaf03-01"));
}

TEST(Notices, IncludeTrapsAndFollowTheFilter) {
  Customer x;
  const Lid leaf = x.table(Query<NodeRecord>().where(NodeRecord::node_description, "leaf03-01"))
                       .at(0)[NodeRecord::lid];
  const auto subscription = x.subscribe({all_notices().set(InformInfo::lid_range_begin, leaf)});
  x.control("Unlink \"host00015 mlx5_0\"");
  x.control("Unlink \"host00008 mlx5_0\"");
  EXPECT_THAT(x.notices(*subscription), ElementsAre("128 leaf03-01"));
  must(x.client.run(subscription->stop()));
  x.control("ReLink \"host00015 mlx5_0\"");
  EXPECT_THAT(x.notices(*subscription), IsEmpty());
}

TEST(Notices, WaitForASubscriberThatIsSlow) {
  Customer x;
  const auto subscription = x.subscribe({notices_of(TrapNumber::port_out_of_service)});
  x.control("Unlink leaf03-01");
  x.control("Wait 12");
  EXPECT_THAT(x.notices(*subscription),
              ElementsAre("65 host00014 mlx5_0", "65 host00015 mlx5_0", "65 leaf03-01"));
}

TEST(Notices, PastTheLimitOfASubscriberAreDroppedAndCounted) {
  Customer x("leaf-spine:254,radix=254");
  const auto subscription = x.subscribe({all_notices()});
  const auto dropped = [&] {
    return x.sim->fabric().stats().engines.dropped(Drop::client_not_reading);
  };
  // Each flap makes two notices for each of the leaf's 127 hosts, and no time passes.
  for (unsigned flaps = 0; flaps < 400; ++flaps) {
    EXPECT_TRUE(flaps > 300 || dropped() == 0) << flaps;
    x.control("Unlink leaf01");
    x.control("ReLink leaf01");
  }
  EXPECT_GT(dropped(), 0);
}

TEST(Notices, FiltersPastTheLimitOfAPortAreRefused) {
  Customer x;
  const auto subscribe = [&](unsigned lid) {
    return x.client.sa.set<InformInfo>(
        {all_notices().set(InformInfo::subscribe, 1).set(InformInfo::lid_range_begin, Lid{lid})});
  };
  for (unsigned lid = 1; lid <= 256; ++lid) must(x.client.run(subscribe(lid)));
  EXPECT_EQ(x.refusal(subscribe(257)), sa_status::no_resources);
}

TEST(BuiltinSm, ReroutesBeforeATrapLeaves) {
  for (const char* command : {"Unlink leaf03-01[3]", "Unlink leaf03-01[4]"}) {
    Customer x;
    x.control(command);
    x.control("Wait 0.1");
    EXPECT_EQ(x.sim->fabric().next_deadline(), never) << "a trap awaits its repetition";
  }
}

TEST(Notices, StopForASubscriberThatHasDied) {
  Customer x;
  must(x.client.run(x.client.sa.set<InformInfo>({all_notices().set(InformInfo::subscribe, 1)})));
  x.control("Unlink \"host00015 mlx5_0\"");
  x.control("Wait 10");
  const std::uint64_t packets = x.packets();
  x.control("Wait 100");
  EXPECT_EQ(x.packets(), packets);
}

TEST(BuiltinSm, RepressesTrapsAndThenLeavesTheFabricIdle) {
  Customer x;
  EXPECT_EQ(x.sim->fabric().next_deadline(), never);
  x.control("Unlink leaf03-01[3]");
  x.control("Wait 5");
  EXPECT_GE(x.packets(), 4U);
  EXPECT_EQ(x.sim->fabric().next_deadline(), never);
}

TEST(BuiltinSm, StepsAsideCleanly) {
  Fabric fabric(must(load_topology("fat-tree:2")));
  control::Interpreter interpreter(fabric);
  const PortRef home{0, 1};
  const auto is_sm = [&] {
    return (fabric.network()[home].info[PortInfo::capability_mask] & port_capability::is_sm) != 0;
  };
  auto sm = must(BuiltinSm::start(interpreter, home));
  EXPECT_TRUE(is_sm());
  EXPECT_FALSE(BuiltinSm::start(interpreter, home));
  sm.reset();
  fabric.run();
  EXPECT_FALSE(is_sm());
  EXPECT_EQ(fabric.stats().agents, 0U);
  EXPECT_EQ(fabric.next_deadline(), never);
  EXPECT_THAT(interpreter.execute("sa busy 5").error().message, HasSubstr("not running"));
}

}  // namespace
}  // namespace madloom
