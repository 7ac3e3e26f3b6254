#include "engine/exchange.hpp"
#include "madloom/wire/class_port_info.hpp"

namespace madloom {
namespace {

constexpr auto directed = MgmtClass::subnet_directed;

std::errc refusal(const AgentSpec& spec) { return code_of(Engine().register_agent(spec)); }

TEST(Registration, RefusesClassVersionFrom0x83) {
  EXPECT_EQ(refusal({MgmtClass::performance, 0x82}), std::errc{});
  EXPECT_EQ(refusal({MgmtClass::performance, 0x83}), einval);
}

TEST(Registration, RefusesClassesFrom0x50ExceptDirectedRoute) {
  EXPECT_EQ(refusal({MgmtClass{0x50}}), einval);
  EXPECT_EQ(refusal({MgmtClass{0x82}}), einval);
  EXPECT_EQ(refusal({directed}), std::errc{});
}

TEST(Registration, RefusesVendorRange2WithoutOui) { EXPECT_EQ(refusal({vendor_class}), einval); }

TEST(Registration, RefusesRmppOnAClassWithoutIt) {
  EXPECT_EQ(refusal({MgmtClass::performance, 1, RmppMode::stack}), einval);
  EXPECT_EQ(refusal({MgmtClass::subnet_administration, 2, RmppMode::stack}), std::errc{});
  EXPECT_EQ(refusal({MgmtClass::subnet_administration, 2, RmppMode{3}}), einval);
}

TEST(Registration, RefusesAClassOnTheWrongQp) {
  EXPECT_EQ(refusal({.mgmt_class = directed, .qpn = 1}), einval);
  EXPECT_EQ(refusal({.mgmt_class = MgmtClass::performance, .qpn = 0}), einval);
  EXPECT_EQ(refusal({.qpn = 2}), einval);
}

TEST(Registration, RefusesUserRmppWithoutAClass) {
  EXPECT_EQ(refusal({.rmpp = RmppMode::user}), einval);
}

TEST(Registration, RefusesSubnetClassesOnAPortWithoutQp0) {
  EXPECT_EQ(code_of(Engine({.has_qp0 = false}).register_agent({directed})),
            std::errc::protocol_not_supported);
}

TEST(Registration, RefusesAMethodThatIsOwnedAndKeepsNothingOfTheClaim) {
  Exchange x;
  x.add(vendor_agent({Method::get}));
  EXPECT_EQ(code_of(x.engine.register_agent(vendor_agent({Method::get, Method::set}))), einval);
  EXPECT_TRUE(x.engine.register_agent(vendor_agent({Method::set})));
}

TEST(Registration, AgentsWithoutMethodsNeverConflict) {
  Exchange x;
  x.add(vendor_agent({Method::get}));
  EXPECT_NE(x.add(), x.add());
}

TEST(Registration, RefusesANinthOuiOfOneClassAndVersion) {
  Exchange x;
  AgentSpec spec = vendor_agent({Method::get});
  for (spec.oui = 1; spec.oui <= 8; ++spec.oui) x.add(spec);
  EXPECT_EQ(code_of(x.engine.register_agent(spec)), std::errc::not_enough_memory);
  spec.class_version = 2;
  EXPECT_TRUE(x.engine.register_agent(spec));
}

TEST(Unsolicited, GoesToTheOwnerOfItsClassVersionOuiAndMethod) {
  Exchange x;
  AgentSpec newer = vendor_agent({Method::get});
  newer.class_version = 2;
  AgentSpec other_vendor = vendor_agent({Method::get});
  other_vendor.oui = 9;
  const Buffer get = make_mad(Method::get, 5);
  const std::vector<std::pair<AgentNumber, Buffer>> cases{
      {x.add(vendor_agent({Method::get})), get},
      {x.add(vendor_agent({Method{0x7F}})), make_mad(Method{0x7F}, 5)},
      {x.add(newer), with(get, MadHeader::class_version, 2)},
      {x.add(other_vendor), with(get, VendorHeader::oui, 9)},
      {x.add({.mgmt_class = MgmtClass{9}, .methods = {Method::get}}),
       make_mad(Method::get, 5, MgmtClass{9})}};
  for (const auto& [owner, mad] : cases) {
    x.receive(mad);
    const auto events = x.events();
    ASSERT_EQ(events.size(), 1);
    EXPECT_EQ(events[0].agent, owner);
    EXPECT_EQ(events[0].content, mad);
    EXPECT_EQ(events[0].peer, peer);
  }
}

TEST(Unclaimed, GetAndSetAreEchoedAsUnsupported) {
  Exchange x;
  for (const Method method : {Method::get, Method::set}) {
    Buffer request = make_mad(method, 5);
    request.back() = 42;
    x.receive(request);
    EXPECT_EQ(x.sent_one(), with(response_to(request), MadHeader::status, MadStatus{0x000C}));
    EXPECT_EQ(x.last_destination, peer);
  }
  EXPECT_EQ(x.dropped(Drop::unclaimed), 2);
}

TEST(Unclaimed, DirectedReplyIsTurnedRound) {
  Exchange x;
  x.receive(make_mad(Method::get, 5, directed));
  EXPECT_EQ(field_of(x.sent_one(), MadHeader::status), MadStatus{0x800C});
}

TEST(Unclaimed, OtherMethodsGetNothing) {
  Exchange x;
  for (const Method method : {Method::send, Method::trap, Method::get_table})
    x.receive(make_mad(method, 5));
  EXPECT_TRUE(x.sent().empty());
  EXPECT_EQ(x.dropped(Drop::unclaimed), 3);
}

TEST(Unclaimed, OmniPathReplyHoldsOnlyTheHeader) {
  Exchange x({.port_version = BaseVersion::omni_path});
  for (const auto& [mgmt_class, size] :
       {std::pair{vendor_class, 24}, {MgmtClass::subnet_lid_routed, 32}, {directed, 176}}) {
    const Buffer request = make_mad(Method::get, 5, mgmt_class, 600);
    x.receive(with(with(request, MadHeader::base_version, BaseVersion::omni_path),
                   MadHeader::class_version, 0x80));
    EXPECT_EQ(x.sent_one().size(), size);
  }
}

TEST(Screening, DropsWhatLinuxDropsWithoutAReply) {
  Exchange x;
  const Buffer get = make_mad(Method::get, 5);
  x.receive(with(get, MadHeader::base_version, BaseVersion{2}));
  x.receive(with(get, MadHeader::base_version, BaseVersion::omni_path));
  x.receive(make_mad(Method::get, 5, vendor_class, 255));
  x.receive(make_mad(Method::get, 5, MgmtClass::communication));
  x.engine.handle_packet({peer, 0, get}, x.now);
  x.engine.handle_packet({peer, 1, make_mad(Method::get, 5, directed)}, x.now);
  EXPECT_TRUE(x.sent().empty());
  EXPECT_EQ(x.dropped(Drop::malformed), 4);
  EXPECT_EQ(x.dropped(Drop::wrong_qp), 2);

  x.receive(with(make_mad(Method::get, 5, MgmtClass::communication), MadHeader::attribute_id,
                 ClassPortInfo::id));
  EXPECT_EQ(x.sent().size(), 1);
}

TEST(Deregistration, CancelsOnlyThatAgentsSends) {
  Exchange x;
  const AgentNumber leaving = x.add();
  const AgentNumber staying = x.add();
  x.send(leaving, make_mad(Method::get, 1), {100ms, 5});
  x.sent();
  x.send(leaving, make_mad(Method::get, 2));
  x.send(staying, make_mad(Method::get, 3));

  must(x.engine.unregister_agent(leaving));
  EXPECT_EQ(x.story(), "cancelled cancelled");
  x.receive(response_to(x.sent_one()));
  EXPECT_EQ(x.story(), "message success");
  x.pass(1s);
  EXPECT_TRUE(x.sent().empty());
}

TEST(Deregistration, PurgesOnlyThatAgentsQueuedMessages) {
  Exchange x;
  const AgentNumber leaving = x.add(vendor_agent({Method::get}));
  x.add(vendor_agent({Method::set}));
  for (const unsigned tid : {1, 2, 3, 4})
    x.receive(make_mad(tid % 2 == 1 ? Method::get : Method::set, tid));

  must(x.engine.unregister_agent(leaving));
  const auto events = x.events();
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(field_of(events[0].content, MadHeader::tid), 2);
  EXPECT_EQ(field_of(events[1].content, MadHeader::tid), 4);
}

TEST(Deregistration, LeavesNoSendIdThatCouldNameTheNextAgentsSend) {
  Exchange x;
  const AgentNumber first = x.add();
  const SendId old = x.send(first, make_mad(Method::get, 1));
  must(x.engine.unregister_agent(first));
  EXPECT_EQ(x.story(), "cancelled");

  x.send(x.add(), make_mad(Method::get, 1));
  EXPECT_EQ(code_of(x.engine.cancel(old)), einval);
  EXPECT_EQ(x.engine.send_count(), 1);
}

TEST(Deregistration, FreesTheClaimAndKeepsLateRepliesFromTheNextAgent) {
  Exchange x;
  const AgentNumber first = x.add(vendor_agent({Method::get}));
  x.send(first, make_mad(Method::get, 1));
  const Buffer request = x.sent_one();
  must(x.engine.unregister_agent(first));
  EXPECT_EQ(code_of(x.engine.unregister_agent(first)), einval);
  x.events();

  x.send(x.add(vendor_agent({Method::get})), make_mad(Method::get, 1));
  x.sent();
  x.receive(response_to(request));
  EXPECT_EQ(x.story(), "");
  EXPECT_EQ(x.dropped(Drop::unmatched_response), 1);
}

}  // namespace
}  // namespace madloom
