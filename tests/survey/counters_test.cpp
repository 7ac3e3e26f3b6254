#include "madloom/survey/counter_report.hpp"
#include "madloom/survey/exporter.hpp"
#include "survey/rig.hpp"

namespace madloom {
namespace {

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

TEST(Counters, FollowALidThatMovedToAnUnusedValue) {
  Rig rig(two_switches());
  Survey saved{rig.survey().topology};
  rig.control("Baselid C[1] 100");
  const auto samples = rig.timed(read_counters_again(rig.surveyor, saved));
  EXPECT_THAT(texts_of(unread_ports(saved.topology, samples)), IsEmpty());
}

TEST(Counters, KeepTheLidOfAPortWhosePortInfoIsUnread) {
  Rig rig(two_switches());
  Survey saved{rig.survey().topology};
  rig.control("Baselid C[1] 100");
  rig.control("Error D[1] 100 0x15");
  const auto samples = rig.timed(read_counters_again(rig.surveyor, saved));
  EXPECT_THAT(texts_of(unread_ports(saved.topology, samples)), IsEmpty());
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

TEST(Exporter, SoonFindsAHostThatReturnsWithAnotherLid) {
  for (const std::string fault : {"silence D", "Error D[1] 100 0x1D"}) {
    Rig rig(two_switches());
    Exporter exporter(rig.surveyor, {});
    rig.timed(exporter.scrape());
    rig.control(fault);
    rig.timed(exporter.scrape());
    EXPECT_THAT(rig.timed(exporter.scrape()), HasSubstr("\nmadloom_unreachable 1\n"));
    for (const char* line : {"wake D", "Error D[1] 0", "Baselid D[1] 102", "Wait 30"}) {
      rig.control(line);
    }
    EXPECT_TRUE(rig.timed(exporter.scrape()).find("\nmadloom_unreachable 0\n") != std::string::npos)
        << fault;
  }
}

}  // namespace
}  // namespace madloom
