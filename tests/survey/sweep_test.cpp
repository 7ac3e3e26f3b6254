#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "madloom/client/client.hpp"
#include "madloom/manager/managed_fabric.hpp"
#include "madloom/survey/checks.hpp"
#include "madloom/survey/counter_report.hpp"
#include "madloom/survey/discovery.hpp"
#include "madloom/survey/exporter.hpp"
#include "madloom/survey/forwarding.hpp"
#include "madloom/topology/comparison.hpp"
#include "madloom/topology/load.hpp"
#include "madloom/topology/text_reader.hpp"
#include "support/results.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

using Texts = std::vector<std::string>;

constexpr FabricOptions realistic{.timing = Timing::realistic()};

Texts texts_of(const std::vector<Finding>& findings) {
  Texts texts;
  for (const Finding& finding : findings) {
    texts.push_back(fmt::format("{} {}", finding.kind, to_string(finding)));
  }
  return texts;
}

/// A configured fabric in virtual time, and a surveyor on its default host.
struct Rig {
  explicit Rig(std::string_view source, const FabricOptions& options = {},
               const SweepOptions& sweep = {})
      : Rig(must(load_topology(source)), options, sweep) {}
  explicit Rig(const Topology& built, const FabricOptions& options = {},
               const SweepOptions& sweep = {})
      : truth(built),
        sim(must(ManagedFabric::start(built, {.fabric = options}))),
        port(must(sim->open_port())),
        surveyor(client, sweep) {}

  void control(std::string_view line) { must(sim->control(line)); }

  template <class T>
  auto timed(Task<T> task) {
    const TimePoint start = client.now();
    auto value = must(client.run(std::move(task)));
    took = client.now() - start;
    return value;
  }

  Survey survey() { return timed(discover(surveyor)); }
  Texts differences(const Survey& found) const {
    return texts_of(compare(truth, found.topology, found.unreachable));
  }
  std::vector<PortSample> counters(const Survey& found) {
    return timed(read_counters(surveyor, found.topology, found.connected_ports(), Lids::fresh));
  }
  Texts check(const CheckOptions& options = {.follows_routes = true}) {
    Survey found = survey();
    return texts_of(timed(check_fabric(surveyor, found, options)));
  }
  Texts routes() {
    Survey found = survey();
    return texts_of(timed(check_routes(surveyor, found)));
  }

  static NodeIndex index_in(const Survey& found, std::string_view description) {
    const auto& nodes = found.topology.nodes;
    return static_cast<NodeIndex>(
        std::ranges::find(nodes, description, &Topology::Node::description) - nodes.begin());
  }

  void set_route(std::string_view description, unsigned lid, unsigned exit) {
    const Survey found = survey();
    const SmpRoute route = found.routes.at(index_in(found, description));
    auto table = must(client.run(client.smp.get<LinearForwardingTable>(route, lid / 64)));
    table.set(LinearForwardingTable::ports, lid % 64, exit);
    must(client.run(client.smp.set(route, table, lid / 64)));
  }

  std::uint64_t full_queues() {
    return sim->fabric().transit().stats().losses[raw(hardware::Loss::queue_full)];
  }

  Topology truth;
  std::unique_ptr<ManagedFabric> sim;
  std::unique_ptr<LocalPort> port;
  Client client{*port};
  Surveyor surveyor;
  Duration took{};
};

std::string host(unsigned number) { return fmt::format("\"host{:05} mlx5_0\"", number); }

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

TEST(Check, FindsNothingInAHealthyFabric) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    EXPECT_THAT(Rig(fmt::format("random:20,seed={}", seed)).check(), IsEmpty()) << "seed " << seed;
  }
}

TEST(Check, NamesBothEndsOfADegradedLink) {
  for (const std::string rate : {"1xHDR", "4xEDR"}) {
    Rig rig("fat-tree:4");
    rig.control("degrade core0001[2] " + rate);
    EXPECT_THAT(rig.check(), Contains(AllOf(StartsWith("degraded-link \"core0001\"[2]"),
                                            HasSubstr("to \"spine01-00\"[4]"),
                                            HasSubstr(rate + ", and both ends support 4xHDR"))));
  }
}

TEST(Check, ReportsErrorsOnlyOverTheirThresholds) {
  Rig rig("fat-tree:4");
  rig.control("PerformanceSet leaf01-00[1] SymbolErrorCounter=7");
  rig.control("PerformanceSet leaf01-00[2] PortXmitWait=9999");
  EXPECT_THAT(rig.check(), ElementsAre(AllOf(StartsWith("errors \"leaf01-00\"[1]"),
                                             HasSubstr("SymbolErrorCounter=7"))));
  CheckOptions options;
  must(options.thresholds.set("7"));
  EXPECT_THAT(rig.check(options), IsEmpty());
  must(options.thresholds.set("symbolerrorcounter = 6"));
  EXPECT_EQ(rig.check(options).size(), 1);
  EXPECT_FALSE(options.thresholds.set("PortXmitData=1"));
}

TEST(Check, FindsTwoNodesWithOneGuid) {
  const std::pair<std::string, std::string> twins[] = {
      {host(3), "host00009 mlx5_0"}, {"leaf01-00", "leaf03-01"}, {"core0000", "leaf02-00"}};
  for (const auto& [copy, original] : twins) {
    Rig rig("fat-tree:4");
    const Survey before = rig.survey();
    const Guid guid = before.topology.nodes.at(Rig::index_in(before, original)).guid;
    rig.control(fmt::format("Guid {} {}", copy, to_string(guid)));
    EXPECT_THAT(rig.check(),
                Contains(AllOf(StartsWith("duplicate-guid"), HasSubstr(to_string(guid)))));
  }
}

TEST(Check, FindsTwoPortsWithOneGuid) {
  Rig rig("fat-tree:4");
  rig.control("Guid " + host(3) + "[1] 0x0002c90300100009");
  EXPECT_THAT(rig.check(), Contains(AllOf(StartsWith("duplicate-guid"), HasSubstr(host(3)),
                                          HasSubstr(host(4)))));
}

TEST(Check, FindsAForwardingLoop) {
  Rig rig("fat-tree:4");
  rig.set_route("spine02-00", 16, 1);
  rig.set_route("leaf02-00", 16, 3);
  EXPECT_THAT(rig.routes(), ElementsAre(AllOf(StartsWith("route-loop"), HasSubstr("leaf02-00"),
                                              HasSubstr("spine02-00"), HasSubstr("LID 16 of"))));
}

TEST(Check, FindsEachKindOfDeadEnd) {
  const std::pair<unsigned, std::string> cases[] = {
      {255, "has no route"}, {0, "keeps for itself"}, {1, "wrong node"}, {2, "has no link"}};
  for (const auto& [exit, words] : cases) {
    Rig rig("fat-tree:4");
    rig.control("Unlink leaf02-00[2]");
    rig.set_route("leaf02-00", 16, exit);
    EXPECT_THAT(rig.routes(), ElementsAre(AllOf(StartsWith("dead-end \"leaf02-00\""),
                                                HasSubstr(words), HasSubstr(host(15)))));
  }
}

TEST(Diff, NamesEachChangeToTheLiveFabric) {
  const std::pair<Texts, Texts> cases[] = {
      {{"Unlink core0000[2]"}, {"missing-cable \"core0000\"[2]"}},
      {{"Unlink " + host(5)}, {"missing-node " + host(5), "missing-cable " + host(5)}},
      {{"degrade core0000[2] 2xHDR"}, {"degraded-cable \"core0000\"[2]"}},
      {{"Unlink " + host(5), "Unlink " + host(9), "Link " + host(5) + "[1] leaf02-00[2]",
        "Link " + host(9) + "[1] leaf01-00[2]"},
       {"moved-node " + host(5), "moved-node " + host(9)}},
      {{"Unlink core0000[2]", "Unlink core0000[3]", "Link core0000[3] spine01-00[3]"},
       {"moved-cable \"core0000\"[3]", "missing-cable \"core0000\"[2]"}},
      {{"silence leaf01-00"},
       {"unreachable \"spine01-00\"[1]", "unreachable \"spine01-01\"[1]",
        "unreachable \"leaf01-00\"", "unreachable " + host(4), "unreachable " + host(5)}}};
  for (const auto& [faults, expected] : cases) {
    Rig rig("fat-tree:4");
    for (const std::string& fault : faults) rig.control(fault);
    std::vector<testing::Matcher<std::string>> starts;
    for (const std::string& start : expected) starts.push_back(StartsWith(start));
    EXPECT_THAT(rig.differences(rig.survey()), testing::UnorderedElementsAreArray(starts));
  }
}

TEST(Diff, NamesWhatIsNew) {
  Rig rig("fat-tree:4");
  rig.control("Unlink " + host(5));
  rig.control("degrade core0000[2] 1xHDR");
  EXPECT_THAT(texts_of(compare(rig.survey().topology, rig.truth)),
              ElementsAre(StartsWith("new-node " + host(5)), StartsWith("faster-cable"),
                          StartsWith("new-cable " + host(5))));
}

TEST(Counters, NeverComeFromANodeThatTookOverAnOldLid) {
  Rig rig("fat-tree:4");
  rig.control("PerformanceSet " + host(3) + "[1] SymbolErrorCounter=3");
  Survey saved{rig.survey().topology};
  const PortRef faulty{Rig::index_in(saved, "host00003 mlx5_0"), 1};
  std::swap(saved.topology[faulty].lid, saved.topology[{faulty.node + 1, 1}].lid);
  CounterReport report(saved, rig.timed(read_counters_again(rig.surveyor, saved)));
  report.keep_errors();
  ASSERT_EQ(report.samples.size(), 1);
  EXPECT_EQ(report.samples[0].port, faulty);
  EXPECT_THAT(report.unreachable, IsEmpty());
}

TEST(Counters, HaveNoRateAcrossAReset) {
  Rig rig("fat-tree:2");
  rig.control("PerformanceSet core0000[1] SymbolErrorCounter=30");
  const Survey found = rig.survey();
  const auto before = rig.counters(found);
  rig.control("PerformanceSet core0000[1] SymbolErrorCounter=2");
  rig.control("PerformanceSet core0000[2] SymbolErrorCounter=8");
  rig.control("Wait 2");
  const CounterReport report(found, rig.counters(found), before);
  EXPECT_EQ(report.per_second(0, PortCountersExtended::symbol_error_counter), std::nullopt);
  EXPECT_EQ(report.per_second(1, PortCountersExtended::symbol_error_counter), 4);
}

std::size_t series_in(std::string_view metrics, std::string_view name) {
  std::size_t count = 0;
  const std::string start = fmt::format("\n{}{{", name);
  for (std::size_t at = 0; (at = metrics.find(start, at + 1)) != metrics.npos;) ++count;
  return count;
}

TEST(Exporter, ReusesItsTopologyAndThenRefreshesIt) {
  Rig rig("fat-tree:4");
  rig.control("Unlink " + host(5));
  Exporter exporter(rig.surveyor, {.refresh_interval = 60s});
  EXPECT_EQ(series_in(rig.timed(exporter.scrape()), "madloom_port_up"), 94);
  rig.control("ReLink " + host(5));
  EXPECT_THAT(rig.timed(exporter.scrape()), HasSubstr("\nmadloom_discoveries_total 1\n"));
  rig.control("Wait 60");
  EXPECT_EQ(series_in(rig.timed(exporter.scrape()), "madloom_port_receive_bytes_total"), 96);
}

TEST(Exporter, LosesOnlyTheSeriesOfADeadSwitchEvenAfterARefresh) {
  Rig rig("fat-tree:4");
  Exporter exporter(rig.surveyor, {});
  rig.timed(exporter.scrape());
  rig.control("silence leaf01-00");
  for (int scrape = 0; scrape < 4; ++scrape) {
    const std::string metrics = rig.timed(exporter.scrape());
    EXPECT_EQ(series_in(metrics, "madloom_port_receive_bytes_total"), 96 - 4);
    EXPECT_EQ(series_in(metrics, "madloom_port_up"), 96);
    EXPECT_THAT(metrics, HasSubstr("\nmadloom_unreachable 1\n"));
    EXPECT_LT(rig.took, 4s);
    rig.control("Wait 200");
  }
  rig.control("wake leaf01-00");
  EXPECT_THAT(rig.timed(exporter.scrape()), HasSubstr("\nmadloom_unreachable 0\n"));
}

TEST(Exporter, OutlivesTheLossOfItsOwnLink) {
  Rig rig("fat-tree:4");
  Exporter exporter(rig.surveyor, {});
  rig.timed(exporter.scrape());
  rig.control("Unlink " + host(0));
  EXPECT_THAT(rig.timed(exporter.scrape()), AllOf(HasSubstr("\nmadloom_sweep_success 0\n"),
                                                  HasSubstr("\nmadloom_sweep_failures_total 1\n")));
  rig.control("ReLink " + host(0));
  EXPECT_EQ(series_in(rig.timed(exporter.scrape()), "madloom_port_receive_bytes_total"), 96);
}

}  // namespace
}  // namespace madloom
