#include <set>

#include "survey/rig.hpp"

namespace madloom {
namespace {

/// A host, and then switches in a row. With `is_ring`, the last is cabled to the first.
Topology chain_of(unsigned length, bool is_ring) {
  std::string text = "Ca 1 \"host\"\n[1] \"s0\"[3]\n";
  for (unsigned index = 0; index < length; ++index) {
    text += fmt::format("\nSwitch 3 \"s{}\"\n", index);
    if (is_ring || index + 1 < length)
      text += fmt::format("[1] \"s{}\"[2]\n", (index + 1) % length);
    if (is_ring || index > 0)
      text += fmt::format("[2] \"s{}\"[1]\n", (index + length - 1) % length);
    if (index == 0) text += "[3] \"host\"[1]\n";
  }
  return must(parse_topology(text, "chain"));
}

TEST(Discovery, FindsIrregularFabricsExactly) {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    Rig rig(fmt::format("random:{},seed={}", seed, seed), realistic);
    EXPECT_THAT(rig.differences(rig.survey()), IsEmpty()) << "seed " << seed;
  }
}

TEST(Discovery, IsExactUnderFivePercentLossInAHundredRuns) {
  Duration longest{};
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Rig rig("random:46,hosts=184", {.timing = Timing::realistic(), .seed = seed});
    ASSERT_EQ(rig.truth.nodes.size(), 230);
    rig.control("loss 5");
    EXPECT_THAT(rig.differences(rig.survey()), IsEmpty()) << "seed " << seed;
    EXPECT_GT(rig.took, SweepOptions{}.timeout);
    longest = std::max(longest, rig.took);
  }
  RecordProperty("longest_ms", static_cast<int>(longest / 1ms));
  EXPECT_LT(longest, 4s);
}

TEST(Discovery, IsExactUnderDuplicationAndReordering) {
  Rig rig("random:30");
  rig.control("duplicate 20");
  rig.control("reorder 20");
  EXPECT_THAT(rig.differences(rig.survey()), IsEmpty());
}

TEST(Discovery, OverflowsNoQueue) {
  for (const char* source : {"fat-tree:16", "random:3,hosts=40", "random:100", "dragonfly+:5"}) {
    Rig rig(source, realistic);
    EXPECT_THAT(rig.check(), IsEmpty()) << source;
    EXPECT_EQ(rig.full_queues(), 0) << source;
  }
}

TEST(Discovery, OverflowsNoQueueWhereManySwitchesLeadToOne) {
  std::string text = "Ca 1 \"host\"\n[1] \"near\"[41]\n\nSwitch 41 \"near\"\n[41] \"host\"[1]\n";
  std::string rest = "\nSwitch 40 \"far\"\n";
  std::string middles;
  for (unsigned port = 1; port <= 40; ++port) {
    text += fmt::format("[{0}] \"m{0}\"[1]\n", port);
    rest += fmt::format("[{0}] \"m{0}\"[2]\n", port);
    middles += fmt::format("\nSwitch 2 \"m{0}\"\n[1] \"near\"[{0}]\n[2] \"far\"[{0}]\n", port);
  }
  Rig rig(must(parse_topology(text + rest + middles, "funnel")), realistic, {.max_window = 1024});
  EXPECT_THAT(rig.differences(rig.survey()), IsEmpty());
  EXPECT_EQ(rig.full_queues(), 0);
}

TEST(Discovery, WindowStartsAtFourGrowsToItsCeilingAndShrinksUnderLoss) {
  Rig rig("fat-tree:8", realistic, {.max_window = 20});
  EXPECT_EQ(rig.surveyor.smp_pacer().window(), 4);
  rig.survey();
  EXPECT_EQ(rig.surveyor.smp_pacer().window(), 20);
  rig.control("loss 10");
  rig.survey();
  EXPECT_LT(rig.surveyor.smp_pacer().window(), 20);
}

TEST(Discovery, KeepsManyAgentsBusy) {
  Rig rig("fat-tree:16", realistic);
  rig.survey();
  RecordProperty("took_ms", static_cast<int>(rig.took / 1ms));
  EXPECT_LT(16 * rig.took, rig.surveyor.answered_count() * Timing::realistic().service);
}

TEST(Discovery, KeepsToAWindowOfOne) {
  Rig rig("fat-tree:4", realistic, {.max_window = 1});
  rig.survey();
  EXPECT_GE(rig.took, rig.surveyor.answered_count() * Timing::realistic().service);
}

TEST(Discovery, FiftySilentNodesCostAboutAsLongAsOne) {
  for (const bool are_switches : {false, true}) {
    Rig rig("fat-tree:16", realistic);
    const Survey whole = rig.survey();
    const auto silence = [&](unsigned number) {
      rig.control(are_switches ? fmt::format("silence core{:04}", number)
                               : "silence " + host(number));
    };
    silence(1);
    const std::size_t cables = rig.survey().unreachable.size();
    const Duration discovering_one = rig.took;
    rig.counters(whole);
    const Duration counting_one = rig.took;
    for (unsigned number = 2; number <= 50; ++number) silence(number);
    const Survey rest = rig.survey();
    EXPECT_EQ(cables, are_switches ? 16 : 1);
    EXPECT_EQ(rest.unreachable.size(), 50 * cables);
    EXPECT_EQ(rest.topology.nodes.size(), whole.topology.nodes.size() - 50);
    EXPECT_LT(rig.took, discovering_one * 1.5);
    EXPECT_EQ(unread_ports(whole.topology, rig.counters(whole)).size(), 50);
    EXPECT_LT(rig.took, counting_one * 1.2);
    EXPECT_LT(counting_one, 2s);
  }
}

TEST(Discovery, GivesUpOnASwitchThatAnswersOnlyInPart) {
  Rig rig("fat-tree:16");
  rig.control("Error core0001 100 0x15");
  const Survey found = rig.survey();
  EXPECT_LT(rig.took, 3s);
  EXPECT_THAT(rig.differences(found),
              AllOf(Not(IsEmpty()), Each(StartsWith("unreachable \"core0001"))));
}

TEST(Discovery, WaitsForASlowNode) {
  Rig rig("fat-tree:4");
  rig.control("delay core0001 700ms");
  EXPECT_THAT(rig.differences(rig.survey()), IsEmpty());
}

TEST(Discovery, TakesAnotherRouteWhenOneFails) {
  Rig rig("fat-tree:4");
  Survey found = rig.survey();
  const NodeIndex far = Rig::index_in(found, "leaf03-01");
  const SmpRoute first = found.routes[far];
  rig.control(fmt::format("Error leaf00-00[{}] 100", first.ports()[1]));
  Surveyor::Lane lane;
  const auto name = rig.timed(rig.surveyor.get<NodeDescription>(found, fixed(lane), {far}));
  EXPECT_EQ(name[NodeDescription::text], "leaf03-01");
  EXPECT_NE(found.routes[far].ports()[1], first.ports()[1]);
}

TEST(Discovery, NamesWhatIsPastSixtyThreeHops) {
  Fabric fabric(chain_of(70, false));
  LocalPort port(fabric, {0, 1});
  Requester requester(port);
  Surveyor surveyor(requester);
  const Survey found = must(requester.run(discover(surveyor)));
  EXPECT_EQ(found.topology.nodes.size(), 64);
  ASSERT_EQ(found.unreachable.size(), 1);
  EXPECT_THAT(found.unreachable[0].reason, HasSubstr("63 hops"));
}

TEST(Discovery, ShortensRoutesThatWentTheLongWayRound) {
  const Topology ring = chain_of(100, true);
  Fabric fabric(ring);
  control::Interpreter interpreter(fabric);
  must(interpreter.execute("delay s1 50ms"));
  LocalPort port(fabric, {0, 1});
  Requester requester(port);
  Surveyor surveyor(requester);
  const Survey found = must(requester.run(discover(surveyor)));
  EXPECT_THAT(texts_of(compare(ring, found.topology, found.unreachable)), IsEmpty());
}

TEST(Discovery, CanBeCancelledAtAnyMoment) {
  Rig rig("fat-tree:4", realistic);
  for (Duration time = 100us; time < 4ms; time += 130us) {
    EXPECT_FALSE(rig.timed(until(rig.client, rig.client.now() + time, discover(rig.surveyor))));
  }
  EXPECT_THAT(rig.differences(rig.survey()), IsEmpty());
}

TEST(Sweeps, SendNothingButGets) {
  Rig rig("fat-tree:4");
  std::set<Method> methods;
  rig.sim->fabric().transit().tap = [&](const hardware::Packet& packet, TimePoint /*now*/) {
    methods.insert(packet.header()[MadHeader::method]);
  };
  rig.check();
  rig.sim->fabric().transit().tap = nullptr;
  EXPECT_THAT(methods, ElementsAre(Method::get, Method::get_response));
}

/// Runs a command once the sweep is under way.
Task<> control_later(Rig& rig, Duration delay, std::string line) {
  co_await rig.client.sleep_for(delay);
  rig.control(line);
}

TEST(Discovery, TakesNoCableThatIsPulledOrPluggedMeanwhileForADuplicateGuid) {
  unsigned mentions = 0;
  for (const std::string command : {"Unlink S1[4]", "ReLink S1[4]"}) {
    for (Duration time = 5ms; time < 150ms; time += 10ms) {
      Rig rig(two_switches());
      if (command.starts_with("ReLink")) rig.control("Unlink S1[4]");
      rig.control("delay S2 20ms");
      TaskGroup meanwhile(rig.client);
      meanwhile.spawn(control_later(rig, time, command));
      const Survey found = rig.survey();
      const Texts gaps = texts_of(findings_of(found.topology, found.unreachable));
      EXPECT_THAT(gaps, Each(StartsWith("unreachable"))) << command << " at " << time / 1ms;
      mentions += testing::Value(gaps, Contains(HasSubstr("went down during the sweep")));
    }
  }
  EXPECT_GT(mentions, 0);
}

TEST(Discovery, InventsNoRateForTheLocalCable) {
  Rig rig(two_switches());
  rig.control("Error A 100 0x15");
  rig.control("Error S1 100 0x15");
  const auto found = rig.client.run(discover(rig.surveyor));
  ASSERT_FALSE(found);
  EXPECT_THAT(found.error().message, HasSubstr("Get(PortInfo"));
}

}  // namespace
}  // namespace madloom
