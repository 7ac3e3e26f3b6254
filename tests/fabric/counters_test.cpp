#include "fabric/workbench.hpp"
#include "madloom/wire/congestion.hpp"
#include "madloom/wire/detail_counters.hpp"

namespace madloom {
namespace {

using Basic = PortCounters;
using Extended = PortCountersExtended;

struct Pma : testing::Test, Workbench {
  Pma() { bring_up(); }

  template <class A, class T>
  T read(Lid lid, unsigned number, const Field<A, T>& field) {
    return counters<A>(lid, number).value()[field];
  }
};

TEST_F(Pma, PacketsCountOnBothEndsOfEachLinkThatTheyCross) {
  const auto before = counters<Extended>(lid_left, 5).value();
  EXPECT_TRUE(answers(lid_b));
  const auto after = counters<Extended>(lid_left, 5).value();
  for (const auto& field :
       {Extended::port_xmit_pkts, Extended::port_rcv_pkts, Extended::port_unicast_xmit_pkts}) {
    EXPECT_EQ(after[field] - before[field], 1);
  }
  EXPECT_EQ(after[Extended::port_xmit_data] - before[Extended::port_xmit_data], 72);
  EXPECT_EQ(read(lid_left, 7, Extended::port_xmit_pkts), 0);
}

TEST_F(Pma, DataIsCountedUnderItsSl) {
  const auto before = counters<PortXmitDataSl>(lid_left, 5).value();
  service_address.sl = 3;
  counters(lid_b, 1);
  EXPECT_EQ(counters<PortXmitDataSl>(lid_left, 5),
            PortXmitDataSl(before).set(PortXmitDataSl::by_sl, 3, 72));
}

TEST_F(Pma, FlapCountsAsLinkDownedOnBothEnds) {
  control("unlink left[7]");
  control("relink left[7]");
  EXPECT_EQ(read(lid_left, 7, Basic::link_downed_counter), 1);
  EXPECT_EQ(read(lid_right, 7, Extended::link_downed_counter), 1);
}

TEST_F(Pma, EachDiscardCountsInItsOwnCounter) {
  control("unlink b");
  EXPECT_FALSE(answers(lid_b));
  EXPECT_FALSE(answers(Lid{40}));
  EXPECT_EQ(read(lid_right, 2, Basic::port_xmit_discards), 1);
  EXPECT_EQ(read(lid_right, 2, PortXmitDiscardDetails::port_inactive_discards), 1);
  EXPECT_EQ(read(lid_left, 1, Basic::port_rcv_switch_relay_errors), 1);
  EXPECT_EQ(read(lid_left, 1, PortRcvErrorDetails::port_dlid_mapping_errors), 1);
  EXPECT_EQ(read(lid_left, 1, Basic::port_xmit_discards), 0);
}

TEST_F(Pma, CountersStopAtTheirLargestValue) {
  control("PerformanceSet b[1] PortCounters.SymbolErrorCounter=70000");
  control("PerformanceSet b[1] PortCountersExtended.PortRcvData=0xFFFFFFFFFFFFFFF0");
  EXPECT_EQ(read(lid_b, 1, Basic::symbol_error_counter), 0xFFFF);
  EXPECT_EQ(read(lid_b, 1, Extended::symbol_error_counter), 70'000);
  EXPECT_EQ(read(lid_b, 1, Basic::port_rcv_data), 0xFFFF'FFFF);
  EXPECT_EQ(read(lid_b, 1, Extended::port_rcv_data), UINT64_MAX);
}

TEST_F(Pma, SetResetsOnlyTheSelectedCounters) {
  for (const char* name :
       {"SymbolErrorCounter", "VL15Dropped", "QP1Dropped", "PortXmitWait", "LinkDownedCounter"}) {
    control(fmt::format("PerformanceSet left[2] {}=5", name));
  }
  const auto basic =
      counters(lid_left, 2, Method::set,
               Basic{}.set(Basic::counter_select, 1 << 11).set(Basic::counter_select2, 2))
          .value();
  EXPECT_EQ(basic[Basic::vl15_dropped] + basic[Basic::qp1_dropped], 0);
  EXPECT_EQ(basic[Basic::symbol_error_counter] + basic[Basic::port_xmit_wait], 10);
  const auto extended =
      counters(lid_left, 2, Method::set, Extended{}.set(Extended::counter_select2, 1 << 12 | 1))
          .value();
  EXPECT_EQ(extended[Extended::symbol_error_counter] + extended[Extended::port_xmit_wait], 0);
  EXPECT_EQ(extended[Extended::link_downed_counter], 5);
}

TEST_F(Pma, AllPortsSelectSumsAndResetsEveryPort) {
  control("PerformanceSet left[2] PortRcvErrors=3");
  control("PerformanceSet left[8] PortRcvErrors=4");
  EXPECT_EQ(read(lid_left, all_ports, Basic::port_rcv_errors), 7);
  counters(lid_left, all_ports, Method::set, Basic{}.set(Basic::counter_select, 0xFFFF));
  EXPECT_EQ(read(lid_left, 8, Basic::port_rcv_errors), 0);
  counters(lid_left, 9);
  EXPECT_EQ(status, MadStatus::invalid_value);
}

TEST_F(Pma, TrafficMovesTheCountersOfItsRoutedPathAtMostAtTheLinksRate) {
  const auto gigabytes_sent = [&](unsigned number) {
    return read(lid_left, number, Extended::port_xmit_data) * 4 / 1'000'000'000;
  };
  control("traffic a[1] b 80Gb/s");
  pass(10500ms);
  EXPECT_EQ(gigabytes_sent(5), 105 - 1) << "what is less than a packet is still to come";
  set_routes({1}, {{1, 1}, {2, 7}, {10, 0}});
  pass(10100ms);
  control("traffic a[1] b 0");
  pass(10s);
  EXPECT_EQ(gigabytes_sent(5), 104);
  EXPECT_EQ(gigabytes_sent(7), 50);
}

struct CongestionControl : Pma {
  template <class A>
  std::optional<A> cc(Lid lid, Method method, const A& value = {}) {
    return ask(lid, method, 0, value, MgmtClass::congestion);
  }
};

TEST_F(CongestionControl, SetChangesOnlyWhatItsControlMapNames) {
  using S = SwitchCongestionSetting;
  cc(lid_left, Method::set,
     S{}.set(S::control_map, 0x1F).set(S::threshold, 9).set(S::marking_rate, 7));
  cc(lid_left, Method::set, S{}.set(S::control_map, 0x10).set(S::marking_rate, 8));
  const auto setting = cc<S>(lid_left, Method::get).value();
  EXPECT_EQ(setting[S::threshold], 9);
  EXPECT_EQ(setting[S::marking_rate], 8);
  cc<S>(lid_b, Method::get);
  EXPECT_EQ(status, MadStatus::unsupported_attribute);
}

TEST_F(CongestionControl, KeyGuardsSetsAndWithItsBitGets) {
  using K = CongestionKeyInfo;
  cc(lid_b, Method::set, K{}.set(K::key, 7));
  EXPECT_FALSE(cc<K>(lid_b, Method::set));
  EXPECT_EQ(cc<K>(lid_b, Method::get).value()[K::violations], 1);
  key = 7;
  cc(lid_b, Method::set, K{}.set(K::key, 7).set(K::protect, true));
  key = 0;
  EXPECT_FALSE(cc<K>(lid_b, Method::get));
}

}  // namespace
}  // namespace madloom
