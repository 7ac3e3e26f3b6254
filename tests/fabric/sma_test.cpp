#include "fabric/workbench.hpp"

namespace madloom {
namespace {

using hardware::Loss;
using P = PortInfo;
constexpr auto ok = MadStatus::ok;
constexpr auto invalid = MadStatus::invalid_value;

struct Sma : testing::Test, Workbench {
  std::string state_of(std::string_view name) {
    return fmt::format("{}/{}", to_string(port(name).state()),
                       to_string(port(name).info[P::physical_state]));
  }
  std::string rate_of(std::string_view name) { return to_string(port(name).active_rate()); }
  void reset_link(unsigned number) { change({1}, number, P::port_state, PortState::down); }
  std::string name_at(const Route& to) {
    return std::string(get<NodeDescription>(to)[NodeDescription::text]);
  }
};

TEST_F(Sma, DirectedRoutesWorkBeforeAnySmAndLidsDoNot) {
  EXPECT_EQ(name_at({}), "a");
  EXPECT_EQ(name_at({1, 5}), "right switch");
  EXPECT_EQ(get<NodeInfo>({1, 5})[NodeInfo::local_port_num], 6);
  EXPECT_EQ(get<NodeInfo>({1, 7})[NodeInfo::local_port_num], 7);
  EXPECT_FALSE(answers(lid_right));
  EXPECT_EQ(lost(Loss::no_route), 1);
}

TEST_F(Sma, EachPortOfAnAdapterAnswersForItselfAndARouterIsAnEndNode) {
  const auto second = get<NodeInfo>({1, 5, 3});
  EXPECT_EQ(second[NodeInfo::node_guid], get<NodeInfo>({})[NodeInfo::node_guid]);
  EXPECT_NE(second[NodeInfo::port_guid], get<NodeInfo>({})[NodeInfo::port_guid]);
  EXPECT_EQ(get<P>({1, 5, 3})[P::lid], Lid{3});
  EXPECT_EQ(get<P>({1, 5, 3}, 1)[P::lid], lid_a);
  EXPECT_EQ(get<NodeInfo>({1, 5, 4})[NodeInfo::node_type], NodeType::router);
  EXPECT_FALSE(answers({1, 5, 4, 1}));
  EXPECT_FALSE(answers({1, 5, 3, 1}));
  EXPECT_EQ(lost(Loss::bad_directed_route), 2);
}

TEST_F(Sma, CombinedRoutesGoThereAndBack) {
  bring_up();
  EXPECT_EQ(name_at({lid_right, {2}}), "b");
  suffix = lid_b;
  EXPECT_EQ(name_at({1}), "b");
  EXPECT_EQ(name_at({lid_left, {7}}), "b");
}

TEST_F(Sma, PacketsFollowTheTablesThatTheSmWrote) {
  bring_up();
  EXPECT_EQ(get<NodeInfo>(lid_right)[NodeInfo::local_port_num], 6);
  set_routes({1}, {{1, 1}, {11, 7}});
  EXPECT_EQ(get<NodeInfo>(lid_right)[NodeInfo::local_port_num], 7);
  set({1}, 0, SwitchInfo{}.set(SwitchInfo::linear_fdb_top, Lid{10}));
  EXPECT_FALSE(answers(lid_right));
}

TEST_F(Sma, ForwardingLoopOrAWrongTurnLosesThePacket) {
  bring_up();
  set_routes({1, 5}, {{1, 6}, {2, 7}, {3, 6}, {4, 2}});
  EXPECT_FALSE(answers(lid_b));
  EXPECT_FALSE(answers(Lid{3}));
  EXPECT_EQ(lost(Loss::forwarding_loop), 2);
  EXPECT_FALSE(answers(Lid{4}));
  EXPECT_EQ(lost(Loss::wrong_lid), 1);
}

TEST_F(Sma, LmcGivesAPortARangeOfLids) {
  bring_up();
  change({1, 5, 2}, 1, P::lid, Lid{32});
  change({1, 5, 2}, 1, P::lmc, 1);
  set_routes({1}, {{1, 1}, {32, 5}, {33, 7}, {34, 5}});
  set_routes({1, 5}, {{1, 6}, {32, 2}, {33, 2}, {34, 2}});
  EXPECT_TRUE(answers(Lid{32}));
  EXPECT_TRUE(counters(Lid{33}, 1));
  EXPECT_FALSE(answers(Lid{34}));
}

TEST_F(Sma, PortGoesFromInitThroughArmedToActiveAndNoOtherWay) {
  using enum PortState;
  EXPECT_EQ(change({1}, 5, P::port_state, active), invalid);
  EXPECT_EQ(change({1}, 5, P::port_state, init), invalid);
  EXPECT_EQ(change({1}, 5, P::port_state, armed), ok);
  EXPECT_EQ(change({1}, 5, P::port_state, active), ok);
  EXPECT_EQ(change({1}, 5, P::port_state, armed), invalid);
  EXPECT_EQ(change({1}, 2, P::port_state, armed), invalid);
  EXPECT_EQ(state_of("left[5]"), "Active/LinkUp");
  EXPECT_EQ(state_of("right[6]"), "Init/LinkUp");
}

TEST_F(Sma, OnlySmpsCrossALinkThatIsNotActive) {
  bring_up();
  reset_link(5);
  EXPECT_EQ(state_of("right[6]"), "Init/LinkUp");
  EXPECT_TRUE(answers(lid_b));
  EXPECT_FALSE(counters(lid_b, 1));
  EXPECT_EQ(lost(Loss::port_not_active), 1);
}

TEST_F(Sma, DisableTakesBothEndsDownAndEnableBringsThemBack) {
  change({1}, 5, P::physical_state, PhysicalState::disabled);
  EXPECT_EQ(state_of("left[5]"), "Down/Disabled");
  EXPECT_EQ(state_of("right[6]"), "Down/Polling");
  control("unlink left[5]");
  control("relink left[5]");
  EXPECT_FALSE(answers({1, 5}));
  change({1}, 5, P::physical_state, PhysicalState::polling);
  EXPECT_EQ(state_of("left[5]"), "Init/LinkUp");
  EXPECT_EQ(state_of("right[6]"), "Init/LinkUp");
}

TEST_F(Sma, ReplyLeavesBeforeItsOwnLinkGoesDown) {
  EXPECT_EQ(change({1}, 1, P::physical_state, PhysicalState::disabled), ok);
  EXPECT_FALSE(answers({1}));
}

TEST_F(Sma, WidthAndSpeedAreNegotiatedAtTheNextTraining) {
  change({1}, 5, P::link_width_enabled, 1);
  change({1, 5}, 6, P::link_speed_ext_enabled, 3);
  EXPECT_EQ(rate_of("left[5]"), "4xHDR");
  reset_link(5);
  EXPECT_EQ(rate_of("left[5]"), "1xEDR");
  EXPECT_EQ(rate_of("right[6]"), "1xEDR");
  change({1}, 5, P::link_width_enabled, 255);
  change({1}, 5, P::link_speed_ext_enabled, 30);
  reset_link(5);
  EXPECT_EQ(rate_of("right[6]"), "4xQDR");
}

TEST_F(Sma, LinkWithNoCommonWidthStaysDown) {
  change({1}, 5, P::link_width_enabled, 1);
  change({1, 5}, 6, P::link_width_enabled, 2);
  reset_link(5);
  EXPECT_EQ(state_of("right[6]"), "Down/Polling");
}

TEST_F(Sma, Fdr10IsMellanoxsAndCanBeTurnedOff) {
  EXPECT_EQ(get<MlnxExtPortInfo>({1}, 7)[MlnxExtPortInfo::link_speed_active], 1);
  set({1}, 7, MlnxExtPortInfo{});
  reset_link(7);
  EXPECT_EQ(rate_of("right[7]"), "4xQDR");
}

TEST_F(Sma, BadValueIsRefusedAndChangesNothing) {
  auto info = get<P>({})
                  .set(P::port_state, PortState::armed)
                  .set(P::physical_state, PhysicalState::no_change);
  EXPECT_EQ(set({}, 1, P(info).set(P::lid, first_multicast_lid)), invalid);
  EXPECT_EQ(set({}, 1, P(info).set(P::link_width_enabled, 8)), invalid);
  EXPECT_EQ(set({}, 1, P(info).set(P::neighbor_mtu, 6)), invalid);
  EXPECT_EQ(set({}, 1, P(info).set(P::operational_vls, 5)), invalid);
  EXPECT_EQ(set({}, 1, P(info).set(P::physical_state, PhysicalState::link_up)), invalid);
  EXPECT_EQ(state_of("a[1]"), "Init/LinkUp");
  EXPECT_EQ(set({1}, 0, SwitchInfo{}.set(SwitchInfo::linear_fdb_top, first_multicast_lid)),
            invalid);
}

TEST_F(Sma, BadModifierGetsInvalidValue) {
  const std::vector<std::pair<std::uint16_t, std::uint32_t>> cases{
      {P::id, 9},
      {P::id, 255},
      {PKeyTable::id, 255 << 16},
      {PKeyTable::id, 1},
      {SlToVlTable::id, 255},
      {SlToVlTable::id, 255 << 8},
      {VlArbitrationTable::id, 1},
      {VlArbitrationTable::id, 1 << 16 | 9},
      {GuidInfo::id, 4},
      {LinearForwardingTable::id, 768},
      {MulticastForwardingTable::id, 32},
      {MulticastForwardingTable::id, 1U << 28},
      {PortInfoExtended::id, 9},
      {MlnxExtPortInfo::id, 9}};
  for (const auto& [attribute, modifier] : cases) {
    post({1}, MgmtClass::subnet_directed, Method::get, attribute, modifier, {});
    EXPECT_EQ(View<DirectedHeader>(await().value())[DirectedHeader::status], invalid)
        << attribute << " " << modifier;
  }
}

TEST_F(Sma, WhatItDoesNotServeGetsTheRightStatus) {
  EXPECT_EQ(set({1}, 0, NodeInfo{}), MadStatus::unsupported_attribute);
  get<SwitchInfo>({});
  EXPECT_EQ(status, MadStatus::unsupported_attribute);
  get<SmInfo>({1, 5, 2});
  EXPECT_EQ(status, MadStatus::unsupported_attribute);
  class_version = 2;
  get<NodeInfo>({1});
  EXPECT_EQ(status, MadStatus::bad_version);
}

TEST_F(Sma, TablesAreReadBackAsWrittenAndKeptApart) {
  const auto mask = MulticastForwardingTable{}.set(MulticastForwardingTable::port_masks, 3, 0x22);
  set({1}, 2, mask);
  EXPECT_EQ(get<MulticastForwardingTable>({1}, 2), mask);
  EXPECT_EQ(get<MulticastForwardingTable>({1}, 1), MulticastForwardingTable{});

  const auto weights = VlArbitrationTable{}.set(VlArbitrationTable::entries, 2, 0x0340);
  set({1}, 3 << 16 | 5, weights);
  EXPECT_EQ(get<VlArbitrationTable>({1}, 3 << 16 | 5), weights);
  EXPECT_NE(get<VlArbitrationTable>({1}, 3 << 16 | 1), weights);

  const auto lanes = SlToVlTable{}.set(SlToVlTable::lanes, 1, 3);
  set({1}, 1 << 17 | 5, lanes);
  EXPECT_EQ(get<SlToVlTable>({1}, 8 << 8 | 5), lanes);
  EXPECT_NE(get<SlToVlTable>({1}, 8 << 8 | 4), lanes);
}

TEST_F(Sma, SlThatMapsToVl15IsDropped) {
  bring_up();
  set({1}, 1 << 8 | 5, SlToVlTable{}.set(SlToVlTable::lanes, 2, 15));
  EXPECT_TRUE(counters(lid_b, 1));
  service_address.sl = 2;
  EXPECT_FALSE(counters(lid_b, 1));
  EXPECT_EQ(lost(Loss::vl_mapping), 1);
}

TEST_F(Sma, AliasGuidMakesAGidAndTheFirstGuidCannotBeWritten) {
  bring_up();
  service_address.grh = GlobalRoute{Gid::from(default_gid_prefix, Guid{0xA11A5})};
  EXPECT_FALSE(counters(lid_b, 1));
  set(lid_b, 0, GuidInfo{}.set(GuidInfo::guids, 0, Guid{9}).set(GuidInfo::guids, 1, Guid{0xA11A5}));
  EXPECT_EQ(get<GuidInfo>(lid_b).at(GuidInfo::guids, 0), port("b[1]").guid());
  EXPECT_TRUE(counters(lid_b, 1));
}

struct Keys : Sma {
  Keys() { bring_up(); }

  void protect(unsigned level, unsigned lease_seconds = 0) {
    port("b[1]")
        .info.set(P::m_key, 0x5EC)
        .set(P::m_key_protect_bits, level)
        .set(P::m_key_lease_period, lease_seconds);
  }
  bool may_set() { return ask(lid_b, Method::set, 0, LedInfo{}).has_value(); }
  void give_key(const Route& to, std::uint16_t pkey, unsigned number = 0) {
    set(to, number << 16, PKeyTable{}.set(PKeyTable::keys, 0, PKey{pkey}));
  }
};

TEST_F(Keys, MKeyLevel0GuardsOnlySets) {
  protect(0);
  EXPECT_EQ(get<P>(lid_b)[P::m_key], 0x5EC);
  EXPECT_FALSE(may_set());
  key = 0x5EC;
  EXPECT_TRUE(may_set());
}

TEST_F(Keys, MKeyLevel1AlsoHidesTheKey) {
  protect(1);
  EXPECT_EQ(get<P>(lid_b)[P::m_key], 0);
  key = 0x5EC;
  EXPECT_EQ(get<P>(lid_b)[P::m_key], 0x5EC);
}

TEST_F(Keys, MKeyLevel2DropsGetsAndCountsAndTrapsEachViolation) {
  protect(2);
  key = 0xBAD;
  EXPECT_FALSE(answers(lid_b));
  EXPECT_FALSE(answers({1, 5, 2}));
  const auto raised = traps();
  ASSERT_EQ(raised.size(), 2);
  const Notice notice = notice_of(raised[1]);
  EXPECT_EQ(notice[Notice::trap_number], TrapNumber{256});
  const auto details = BadMKeyDetails::from(notice[Notice::data_details]);
  EXPECT_EQ(details[BadMKeyDetails::m_key], 0xBAD);
  EXPECT_EQ(details[BadMKeyDetails::dr_hop_count], 3);
  key = 0x5EC;
  EXPECT_EQ(get<P>(lid_b)[P::m_key_violations], 2);
  change(lid_b, 1, P::m_key_violations, 0);
  EXPECT_EQ(get<P>(lid_b)[P::m_key_violations], 0);
}

TEST_F(Keys, MKeyProtectionLapsesAfterTheLeaseUnlessItsOwnerSpeaks) {
  protect(2, 10);
  EXPECT_FALSE(answers(lid_b));
  pass(9s);
  key = 0x5EC;
  EXPECT_TRUE(answers(lid_b));
  key = 0;
  pass(9s);
  EXPECT_FALSE(answers(lid_b));
  pass(10s);
  EXPECT_EQ(get<P>(lid_b)[P::m_key], 0x5EC);
}

TEST_F(Keys, TwoLimitedMembersCannotTalkButSmpsPass) {
  give_key(lid_b, 0x0005);
  give_key({}, 0x8005);
  EXPECT_TRUE(counters(lid_b, 1));
  give_key({}, 0x0005);
  EXPECT_FALSE(counters(lid_b, 1));
  EXPECT_EQ(get<P>(lid_b)[P::p_key_violations], 1);
  const Notice notice = notice_of(traps().at(0));
  EXPECT_EQ(notice[Notice::trap_number], TrapNumber{257});
  EXPECT_EQ(BadKeyDetails::from(notice[Notice::data_details])[BadKeyDetails::key], 5);
}

TEST_F(Keys, SwitchEnforcesPartitionsWhereItIsToldTo) {
  give_key({1}, 0x7FFF, 1);
  EXPECT_TRUE(counters(lid_b, 1));
  change({1}, 1, P::partition_enforcement_inbound, true);
  EXPECT_FALSE(counters(lid_b, 1)) << "a limited member may not send as a full one";
  EXPECT_EQ(port("left[1]").counters.get(Counter::rcv_constraint_errors), 1);

  give_key({1}, 0xFFFF, 1);
  give_key({1}, 0x8005, 5);
  change({1}, 5, P::partition_enforcement_outbound, true);
  EXPECT_FALSE(counters(lid_b, 1));
  EXPECT_EQ(counters(lid_left, 5).value()[PortCounters::port_xmit_constraint_errors], 1);
}

TEST_F(Keys, WrongQKeyIsCountedAndABadPKeyIndexFailsTheSend) {
  service_address.qkey = 1;
  EXPECT_FALSE(counters(lid_b, 1));
  EXPECT_EQ(get<P>(lid_b)[P::q_key_violations], 1);
  const TimePoint before = fabric.now();
  service_address = {.pkey_index = 500};
  EXPECT_FALSE(counters(lid_b, 1));
  EXPECT_EQ(fabric.now(), before);
  EXPECT_EQ(fabric.stats().engines.dropped(Drop::send_refused), 1);
  service_address = {.pkey_index = 5};
  EXPECT_FALSE(counters(lid_b, 1));
  EXPECT_EQ(lost(Loss::p_key), 1) << "an unused entry is a key that matches nothing";
}

TEST_F(Keys, Trap128IsRepeatedUntilItIsRepressed) {
  control("unlink b");
  const Buffer trap = traps().at(0);
  EXPECT_EQ(notice_of(trap)[Notice::trap_number], TrapNumber{128});
  EXPECT_EQ(notice_of(trap)[Notice::issuer_lid], lid_right);
  EXPECT_TRUE(get<SwitchInfo>(lid_right)[SwitchInfo::port_state_change]);
  EXPECT_FALSE(get<SwitchInfo>(lid_left)[SwitchInfo::port_state_change]);

  Buffer other = trap;
  Editor<MadHeader>(other).set(MadHeader::tid, 999);
  repress(other);
  pass(2s);
  EXPECT_EQ(traps(), (std::vector{trap, trap}));
  repress(trap);
  pass(1h);
  EXPECT_TRUE(traps().empty());
}

TEST_F(Keys, Trap144TellsOfANewSm) {
  fabric.network().set_is_sm(port("b[1]"), true);
  const Notice notice = notice_of(traps().at(0));
  EXPECT_EQ(notice[Notice::trap_number], TrapNumber{144});
  const auto details = LocalChangeDetails::from(notice[Notice::data_details]);
  EXPECT_NE(details[LocalChangeDetails::capability_mask] & port_capability::is_sm, 0);
}

}  // namespace
}  // namespace madloom
