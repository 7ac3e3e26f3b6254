#include "survey/rig.hpp"

namespace madloom {
namespace {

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

TEST(Check, FindsTheErrorsOfALinkThatHasDied) {
  Rig rig(two_switches());
  rig.control("PerformanceSet S1[4] SymbolErrorCounter=5000");
  rig.control("Unlink S1[4]");
  EXPECT_THAT(rig.check(), Contains(AllOf(StartsWith("errors \"S1\"[4]"), HasSubstr("is down"),
                                          HasSubstr("SymbolErrorCounter=5000"))));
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

}  // namespace
}  // namespace madloom
