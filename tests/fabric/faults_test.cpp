#include <gmock/gmock.h>

#include "fabric/workbench.hpp"
#include "madloom/control/script.hpp"
#include "support/allocations.hpp"

namespace madloom {
namespace {

using hardware::Loss;
using testing::HasSubstr;

struct Faults : testing::Test, Workbench {
  Faults() { bring_up(); }

  std::string refusal(std::string_view line) {
    const auto result = interpreter.execute(line);
    return result ? "accepted" : result.error().message;
  }
};

std::string pattern_of_answers(std::uint64_t seed) {
  Workbench bench({.seed = seed});
  bench.control("loss 30");
  std::string pattern;
  for (int count = 0; count < 200; ++count) pattern += bench.answers({1}) ? '+' : '-';
  return pattern;
}

TEST(Loss, IsReproducibleFromTheSeedAndStrikesBothWays) {
  const std::string pattern = pattern_of_answers(5);
  EXPECT_EQ(pattern, pattern_of_answers(5));
  EXPECT_NE(pattern, pattern_of_answers(6));
  EXPECT_NEAR(static_cast<double>(std::ranges::count(pattern, '+')), 200 * 0.7 * 0.7, 20);
}

TEST_F(Faults, LossSparesTheLocalLoopAndZeroEndsIt) {
  control("LOSS 100%");
  EXPECT_TRUE(answers({}));
  EXPECT_FALSE(answers({1}));
  control("loss 0");
  EXPECT_TRUE(answers({1}));
}

TEST_F(Faults, DuplicatesReachTheRequesterOnce) {
  control("duplicate 100");
  EXPECT_TRUE(answers(lid_b));
  pass(1s);
  EXPECT_FALSE(home.has_unread());
  EXPECT_EQ(fabric.stats().engines.dropped(Drop::unmatched_response), 3);
}

TEST_F(Faults, ReorderingLetsLaterPacketsOvertake) {
  control("reorder 50");
  for (int count = 0; count < 20; ++count)
    post(lid_b, MgmtClass::subnet_lid_routed, Method::get, NodeInfo::id, 0, {});
  std::vector<std::uint64_t> tids(20);
  for (std::uint64_t& tid : tids) tid = View<MadHeader>(await().value())[MadHeader::tid];
  EXPECT_FALSE(std::ranges::is_sorted(tids));
}

TEST_F(Faults, SilentSwitchAnswersNothingButStillForwards) {
  control("silence right");
  EXPECT_FALSE(answers(lid_right));
  EXPECT_FALSE(counters(lid_right, 1));
  EXPECT_TRUE(answers({1, 5, 2}));
  control("wake \"right switch\"");
  EXPECT_TRUE(answers(lid_right));
}

TEST_F(Faults, DelayMakesANodeSlow) {
  control("delay b 30ms");
  const TimePoint before = fabric.now();
  EXPECT_TRUE(answers(lid_b));
  EXPECT_EQ(fabric.now() - before, 30ms);
  control("delay b 0.2s");
  EXPECT_FALSE(answers(lid_b));
}

TEST_F(Faults, DelayMakesTheSoftwareOnANodeSlowToo) {
  LocalPort software(fabric, port("b[1]").ref());
  must(software.register_agent({.mgmt_class = MgmtClass{9}, .methods = {Method::get}}));
  control("delay b 30ms");
  const TimePoint before = fabric.now();
  post(lid_b, MgmtClass{9}, Method::get, 0, 0, {});
  must(software.wait(never));
  EXPECT_EQ(fabric.now() - before, 30ms);
}

TEST_F(Faults, ErrorCorruptsWhatArrivesAtAPortOrOneAttribute) {
  control("Error \"right\"[6] 100");
  EXPECT_FALSE(answers(lid_b));
  EXPECT_TRUE(answers({1, 7}));
  EXPECT_EQ(port("right[6]").counters.get(Counter::rcv_errors), 1);
  control("Error right 100 17");
  EXPECT_TRUE(answers(lid_b));
  EXPECT_FALSE(answers(lid_right));
  EXPECT_TRUE(ask(lid_right, Method::get, 0, NodeDescription{}));
}

TEST_F(Faults, DegradeLowersTheActiveRateButNotTheSupportedOne) {
  const PortInfo before = port("right[6]").info;
  control("degrade left[5] 1xedr");
  EXPECT_EQ(to_string(port("right[6]").active_rate()), "1xEDR");
  EXPECT_EQ(port("right[6]").info[PortInfo::link_width_supported],
            before[PortInfo::link_width_supported]);
  EXPECT_EQ(traps().size(), 2);
  control("degrade left[5] 4xHDR");
  EXPECT_EQ(port("right[6]").info, before);
}

TEST_F(Faults, CableCanBeMovedAndTrainsAtWhatBothEndsSupport) {
  control("Unlink \"router\"");
  control("Link \"router\" [1] \"left\"[2]");
  EXPECT_EQ(get<NodeInfo>({1, 2})[NodeInfo::node_type], NodeType::router);
  EXPECT_EQ(to_string(port("router[1]").active_rate()), "4xHDR");
  EXPECT_THAT(refusal("relink right[4]"), HasSubstr("already has a cable"));
}

TEST_F(Faults, ClearGuidAndBaselidChangeANodesIdentity) {
  control("Guid b 0x1234");
  control("Guid b[1] 0x1235");
  control("Baselid 0x1234 9 1");
  EXPECT_EQ(get<NodeInfo>({1, 5, 2})[NodeInfo::port_guid], Guid{0x1235});
  EXPECT_THAT(control("dump b"), HasSubstr("lid 9 lmc 1"));
  control("Clear b");
  control("ReLink b");
  EXPECT_THAT(control("dump b"), HasSubstr("lid 0 lmc 0 smlid 0 4xHDR Init/LinkUp"));
}

TEST_F(Faults, RouteShowsEachHopOrWhereItEnds) {
  EXPECT_EQ(control("route 1 2"),
            "From \"a\"[1] lid 1\n[1] -> \"left\"[1]\n[5] -> \"right\"[6]\n[2] -> \"b\"[1]\nTo "
            "\"b\"[1] lid 2\n");
  EXPECT_THAT(refusal("route 1 40"), HasSubstr("ends at \"left\"[1]: no_route"));
}

TEST_F(Faults, BadCommandSaysWhyAndChangesNothing) {
  const std::string before = control("dump");
  const std::vector<std::pair<const char*, const char*>> cases{
      {"frobnicate", "unknown command"},
      {"silence right switch", "two ways"},
      {"r", "could be"},
      {"unlink", "node is missing"},
      {"unlink nobody", "nobody"},
      {"unlink left[9]", "port"},
      {"unlink left[2]", "no cable"},
      {"unlink left[5] now", "one word too many"},
      {"unlink \"left", "not closed"},
      {"link left[2] left[2]", "two different"},
      {"link left[2] b", "already has"},
      {"link left[2] right", "name a port"},
      {"relink left[2]", "no pulled cable"},
      {"loss 101", "0 to 100"},
      {"loss -1", "0 to 100"},
      {"loss nan", "0 to 100"},
      {"loss 2,5", "2,5"},
      {"delay b 5", "50ms"},
      {"degrade left[5] 4xNDR", "does not support"},
      {"degrade left[5] fast", "1xHDR"},
      {"baselid b 49152", "49151"},
      {"baselid b 9 8", "LMC"},
      {"guid b 0", "GUID"},
      {"traffic a b 100", "100Gb/s"},
      {"error b 50 65536", "attribute"},
      {"performanceset b PortCounters.Nope=1", "unknown counter"},
      {"performanceset b PortXmitWait=x", "NUMBER"}};
  for (const auto& [line, cause] : cases) EXPECT_THAT(refusal(line), HasSubstr(cause)) << line;
  EXPECT_EQ(control("dump"), before);
  EXPECT_TRUE(answers(lid_b));
}

TEST_F(Faults, ScriptWaitsInFabricTimeAndStopsAtItsFirstMistake) {
  std::string error;
  control::Script script(
      interpreter, [&](const auto& result) { error = result ? error : result.error().message; });
  must(script.append(
      {{"silence b # for now"}, {"Wait 2"}, {"wake b"}, {"oops", "net:4"}, {"silence b"}}));
  pass(1s);
  EXPECT_FALSE(answers(lid_b));
  pass(1s);
  EXPECT_TRUE(answers(lid_b));
  EXPECT_THAT(error, HasSubstr("net:4: unknown command"));
}

TEST(Timing, RealisticCostsEachHopAndTheAgentsServiceTime) {
  Workbench bench({.timing = Timing::realistic()});
  EXPECT_TRUE(bench.answers({1, 5, 2}));
  EXPECT_EQ(bench.fabric.now().time_since_epoch(), 200us + 6 * 2us);
}

TEST(Timing, SmaServesOneAtATimeAndDropsTheNinth) {
  Workbench bench({.timing = Timing::realistic()});
  for (int count = 0; count < 10; ++count)
    bench.post({1}, MgmtClass::subnet_directed, Method::get, NodeInfo::id, 0, {});
  for (int count = 1; count <= 8; ++count) {
    EXPECT_TRUE(bench.await());
    EXPECT_EQ(bench.fabric.now().time_since_epoch(), count * 200us + 4us);
  }
  EXPECT_FALSE(bench.await());
  EXPECT_EQ(bench.port("left[1]").counters.get(Counter::vl15_dropped), 2);
}

TEST(Timing, FastTimeoutsFailALostRequestOrReplyAtOnce) {
  Workbench bench({.fast_timeouts = true});
  EXPECT_FALSE(bench.answers(lid_b));
  bench.control("error a[1] 100");
  EXPECT_FALSE(bench.answers({1}));
  EXPECT_EQ(bench.fabric.now(), TimePoint());
}

TEST(SteadyState, NothingIsAllocatedForARequestAResponseOrATransfer) {
  Workbench bench({.timing = Timing::realistic(), .limits = {.lingering_transfers = 8}});
  bench.bring_up();
  LocalPort server(bench.fabric, bench.port("b[1]").ref());
  const AgentSpec spec{
      MgmtClass::subnet_administration, 2, RmppMode::stack, 0, {Method::get_table}};
  const AgentId serving = must(server.register_agent(spec));
  const AgentId asking = must(bench.home.register_agent(spec));
  Buffer table(1000);
  Editor<MadHeader> header(table);
  header.set(MadHeader::base_version, BaseVersion::infiniband)
      .set(MadHeader::mgmt_class, spec.mgmt_class)
      .set(MadHeader::class_version, 2);

  const auto exchange = [&](unsigned tid) {
    Editor<RmppHeader>(table).set(RmppHeader::active, false);
    header.set(MadHeader::method, Method::get_table).set(MadHeader::tid, tid);
    must(bench.home.send(asking, {.lid = lid_b}, Bytes(table).first(256), {1s}));
    must(server.wait(never));
    const Received request = must(server.receive()).value();
    Editor<RmppHeader>(table).set(RmppHeader::active, true);
    header.set(MadHeader::method, Method::get_table_response)
        .set(MadHeader::tid, View<MadHeader>(request.bytes)[MadHeader::tid]);
    must(server.send(serving, request.address, table, {}));
    must(bench.home.wait(never));
    return must(bench.home.receive()).value().bytes.size();
  };
  for (unsigned tid = 0; tid < 200; ++tid) exchange(tid);
  const std::size_t before = allocation_count();
  for (unsigned tid = 200; tid < 400; ++tid) ASSERT_EQ(exchange(tid), table.size());
  EXPECT_EQ(allocation_count(), before);
}

}  // namespace
}  // namespace madloom
