#include <set>

#include <gmock/gmock.h>

#include "client/scripted_port.hpp"
#include "madloom/client/client.hpp"
#include "madloom/wire/class_port_info.hpp"
#include "support/results.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Sent = ScriptedPort::Sent;

Query<NodeRecord> node_at(unsigned lid) {
  return Query<NodeRecord>{}.where(NodeRecord::lid, Lid{lid});
}

unsigned lid_asked(const Sent& query) {
  return raw(NodeRecord::from(Bytes(query.bytes).subspan(SaHeader::size_bytes))[NodeRecord::lid]);
}

ClassPortInfo redirect_to(unsigned lid) {
  ClassPortInfo info;
  return info.set(ClassPortInfo::redirect_lid, Lid{lid});
}

struct ScriptedSa : testing::Test {
  ScriptedSa() {
    port.script = [this](const Sent& request) {
      if (request.attribute_id() == ClassPortInfo::id) {
        port.reply(request, MadStatus::ok, probe_answer.bytes);
      } else {
        queries.push_back(request);
        if (agent) agent(request);
      }
    };
  }

  void echo(const Sent& query) {
    port.reply(query, MadStatus::ok, Bytes(query.bytes).subspan(SaHeader::size_bytes));
  }
  Result<NodeRecord> get(unsigned lid) { return client.run(client.sa.get(node_at(lid))); }
  Task<> get_and_log(unsigned lid) {
    auto getting = client.sa.get(node_at(lid));
    const auto record = co_await getting;
    finished.push_back(record ? raw((*record)[NodeRecord::lid]) : 0);
  }
  void pass(Duration time) { must(client.run_until(port.now() + time)); }
  void set_window(std::size_t window) { client.sa.channel().set_options({.window = window}); }
  std::vector<unsigned> lids_asked() const {
    std::vector<unsigned> lids;
    for (const Sent& query : queries) lids.push_back(lid_asked(query));
    return lids;
  }

  ScriptedPort port;
  ClassPortInfo probe_answer;
  std::function<void(const Sent&)> agent = [this](const Sent& query) { echo(query); };
  std::deque<Sent> queries;
  std::vector<unsigned> finished;
  Client client{port};
  TaskGroup tasks{client};
};

TEST_F(ScriptedSa, QueryGoesToTheSmWithItsMaskAndKey) {
  client.sa.set_sm_key(0x1234);
  EXPECT_EQ(must(get(7))[NodeRecord::lid], Lid{7});
  EXPECT_EQ(queries[0].to, (Address{.lid = Lid{1}, .pkey_index = 1, .sl = 3}));
  EXPECT_EQ(View<SaHeader>(queries[0].bytes)[SaHeader::component_mask], 1);
  EXPECT_EQ(View<SaHeader>(queries[0].bytes)[SaHeader::sm_key], 0x1234);
  must(get(8));
  EXPECT_EQ(port.sent.size(), 3) << "one probe serves every query";
}

TEST_F(ScriptedSa, QueriesPastTheLimitWaitInOrder) {
  agent = nullptr;
  set_window(2);
  for (unsigned lid = 1; lid <= 5; ++lid) tasks.spawn(get_and_log(lid));
  pass(1ms);
  EXPECT_THAT(lids_asked(), ElementsAre(1, 2));
  echo(queries[1]);
  pass(1ms);
  EXPECT_THAT(lids_asked(), ElementsAre(1, 2, 3));
  EXPECT_THAT(finished, ElementsAre(2));
}

TEST_F(ScriptedSa, BusyBacksOffAndHoldsNewQueriesBack) {
  agent = [&](const Sent& query) {
    queries.size() <= 3 ? static_cast<void>(port.reply(query, MadStatus{0x0101})) : echo(query);
  };
  tasks.spawn(get_and_log(1));
  pass(10ms);
  tasks.spawn(get_and_log(2));
  must(client.run(tasks.join()));
  EXPECT_THAT(lids_asked(), ElementsAre(1, 1, 1, 1, 2));
  std::vector<Duration> times;
  std::set<std::uint64_t> tids;
  for (const Sent& query : queries) {
    times.push_back(query.time.time_since_epoch());
    tids.insert(query.header()[MadHeader::tid]);
  }
  EXPECT_THAT(times, ElementsAre(0ms, 100ms, 300ms, 700ms, 700ms));
  EXPECT_EQ(tids.size(), 5);
}

TEST_F(ScriptedSa, EndlessBusyIsAnErrorAndFreesTheQueue) {
  agent = [&](const Sent& query) {
    lid_asked(query) == 1 ? static_cast<void>(port.reply(query, MadStatus::busy)) : echo(query);
  };
  EXPECT_EQ(get(1).error().message, "Get(NodeRecord) to LID 1: it stayed busy (status 0x0001)");
  EXPECT_EQ(queries.size(), 8);
  EXPECT_TRUE(get(2));
}

TEST_F(ScriptedSa, CancellingABusyQueryLetsTheOthersGo) {
  agent = [&](const Sent& query) {
    lid_asked(query) == 1 ? static_cast<void>(port.reply(query, MadStatus::busy)) : echo(query);
  };
  TaskGroup doomed(client);
  doomed.spawn(get_and_log(1));
  pass(10ms);
  tasks.spawn(get_and_log(2));
  pass(10ms);
  doomed.cancel();
  pass(10s);
  EXPECT_THAT(lids_asked(), ElementsAre(1, 2));
  EXPECT_THAT(finished, ElementsAre(2));
}

TEST_F(ScriptedSa, CancellingSendsNothingMoreAndIgnoresTheLateReply) {
  agent = nullptr;
  set_window(1);
  for (unsigned lid = 1; lid <= 3; ++lid) tasks.spawn(get_and_log(lid));
  pass(1ms);
  tasks.cancel();
  echo(queries[0]);
  pass(1ms);
  EXPECT_THAT(lids_asked(), ElementsAre(1));
  EXPECT_THAT(finished, ElementsAre());
  EXPECT_EQ(port.cancels, 1);
  EXPECT_EQ(client.sa.channel().outstanding(), 0);
}

TEST_F(ScriptedSa, RedirectionByStatusUsesEveryFieldAndIsRemembered) {
  const Gid gid = Gid::from(0xFEC0, Guid{9});
  ClassPortInfo info = redirect_to(9);
  info.set(ClassPortInfo::redirect_qp, 0x77).set(ClassPortInfo::redirect_q_key, 0x1111);
  info.set(ClassPortInfo::redirect_sl, 5).set(ClassPortInfo::redirect_p_key, PKey{0x0005});
  info.set(ClassPortInfo::redirect_gid, gid).set(ClassPortInfo::redirect_tc, 6);
  info.set(ClassPortInfo::redirect_fl, 0x12345);
  agent = [&](const Sent& query) {
    if (query.to.lid == Lid{9}) return echo(query);
    port.reply(query, MadStatus::redirect, info.bytes);
  };
  must(get(1));
  must(get(2));
  const Address expected{.lid = Lid{9},
                         .qpn = 0x77,
                         .qkey = 0x1111,
                         .pkey_index = 2,
                         .sl = 5,
                         .grh = GlobalRoute{.gid = gid, .traffic_class = 6, .flow_label = 0x12345}};
  ASSERT_EQ(queries.size(), 3);
  EXPECT_EQ(queries[1].to, expected);
  EXPECT_EQ(queries[2].to, expected);
}

TEST_F(ScriptedSa, RedirectionByProbeMovesLaterQueries) {
  probe_answer = redirect_to(9).set(ClassPortInfo::capability_mask, 0x2602);
  EXPECT_EQ(must(client.run(client.sa.probe())).mask, 0x2602);
  must(get(1));
  EXPECT_EQ(queries[0].to.lid, Lid{9});
}

TEST_F(ScriptedSa, RedirectionToAGidAloneAsksForThePath) {
  set_window(1);
  const Gid gid = Gid::from(default_gid_prefix, Guid{9});
  agent = [&](const Sent& query) {
    if (query.attribute_id() == PathRecord::id) {
      auto path = PathRecord::from(Bytes(query.bytes).subspan(SaHeader::size_bytes));
      EXPECT_EQ(path[PathRecord::dgid], gid);
      port.reply(query, MadStatus::ok, path.set(PathRecord::dlid, Lid{9}).bytes);
    } else if (query.to.lid == Lid{9}) {
      echo(query);
    } else {
      port.reply(query, MadStatus::redirect,
                 redirect_to(0).set(ClassPortInfo::redirect_gid, gid).bytes);
    }
  };
  must(get(1));
  EXPECT_EQ(queries.back().to.grh->gid, gid);
}

TEST_F(ScriptedSa, RedirectLoopEndsAndIsForgotten) {
  agent = [&](const Sent& query) {
    port.reply(query, MadStatus::redirect, redirect_to(query.to.lid == Lid{8} ? 9 : 8).bytes);
  };
  EXPECT_EQ(get(1).error().message,
            "Get(NodeRecord) to LID 9: redirected again after 4 redirections");
  EXPECT_EQ(queries.size(), 5);
  agent = [&](const Sent& query) { echo(query); };
  must(get(1));
  EXPECT_EQ(queries.back().to.lid, Lid{1});
}

TEST_F(ScriptedSa, RedirectionThatCannotBeFollowedSaysWhy) {
  ClassPortInfo info;
  agent = [&](const Sent& query) { port.reply(query, MadStatus::redirect, info.bytes); };
  EXPECT_THAT(get(1).error().message, HasSubstr("neither a LID nor a GID"));
  info = redirect_to(9).set(ClassPortInfo::redirect_p_key, PKey{0x8006});
  EXPECT_THAT(get(1).error().message, HasSubstr("partition 0x8006, which this port is not in"));
}

TEST_F(ScriptedSa, SilentRedirectionFallsBackToTheSm) {
  probe_answer = redirect_to(9);
  must(client.run(client.sa.probe()));
  agent = [&](const Sent& query) { query.to.lid == Lid{9} ? port.time_out(query) : echo(query); };
  EXPECT_TRUE(get(1));
}

TEST_F(ScriptedSa, RedirectionThatThePortRefusesFallsBackToTheSm) {
  probe_answer = redirect_to(9);
  port.refused_lid = Lid{9};
  for (unsigned lid = 1; lid <= 3; ++lid) {
    EXPECT_TRUE(get(lid));
    pass(1ms);
  }
}

TEST_F(ScriptedSa, RedirectionThatCannotLeaveThePortFallsBackToTheSm) {
  probe_answer = redirect_to(9);
  must(client.run(client.sa.probe()));
  agent = [&](const Sent& query) {
    query.to.lid == Lid{9} ? port.end(query, Outcome::send_failed) : echo(query);
  };
  EXPECT_TRUE(get(1));
  EXPECT_EQ(client.sa.channel().peer()->lid, Lid{1});
}

TEST_F(ScriptedSa, FailuresShareAReadingOfThePortsStatus) {
  agent = [&](const Sent& query) { port.time_out(query); };
  for (int round = 0; round < 10; ++round) EXPECT_FALSE(get(1));
  EXPECT_EQ(port.status_reads, 2);
  port.state.lid = port.state.sm_lid = Lid{};
  pass(100ms);
  for (int round = 0; round < 10; ++round) {
    EXPECT_FALSE(get(1));
    EXPECT_FALSE(client.run(client.smp.get<NodeInfo>(must(SmpRoute::parse("0", Lid{5})))));
  }
  EXPECT_EQ(port.status_reads, 3);
}

TEST_F(ScriptedSa, ValueWithoutASelectorMeansExactlyAndTheReverseIsRefused) {
  const auto path = client.run(client.sa.get(Query<PathRecord>().where(PathRecord::mtu, 4)));
  EXPECT_EQ(path.value()[PathRecord::mtu_selector], Selector::exactly);
  EXPECT_EQ(View<SaHeader>(queries[0].bytes)[SaHeader::component_mask], 3 << 16);
  const auto with = [&](Selector selector) {
    return client.run(
        client.sa.get(Query<PathRecord>().where(PathRecord::rate_selector, selector)));
  };
  EXPECT_EQ(code_of(with(Selector::less_than)), std::errc::invalid_argument);
  EXPECT_TRUE(with(Selector::best));
}

TEST_F(ScriptedSa, QueryFollowsAnSmThatMovedWhileItWaited) {
  agent = [&](const Sent& query) {
    port.state.sm_lid = Lid{6};
    query.to.lid == Lid{6} ? echo(query) : port.time_out(query);
  };
  EXPECT_TRUE(get(1));
  agent = [&](const Sent& query) { port.time_out(query); };
  EXPECT_EQ(get(1).error().message, "Get(NodeRecord) to LID 6: no reply after 4 tries");
}

TEST_F(ScriptedSa, MalformedTableIsAnErrorAndNeverAShortOne) {
  const auto table_of = [&](unsigned stride, std::size_t size) {
    agent = [&, stride, size](const Sent& query) {
      port.reply_table(query, stride, Buffer(size, 1));
    };
    const auto table = client.run(client.sa.table<NodeRecord>());
    return table ? std::to_string(table->size()) : table.error().message;
  };
  EXPECT_EQ(table_of(112, 336), "3");
  EXPECT_EQ(table_of(112, 332), "3");
  EXPECT_EQ(table_of(128, 256), "2");
  EXPECT_EQ(table_of(0, 0), "0");
  EXPECT_EQ(table_of(112, 200),
            "GetTable(NodeRecord) to LID 1: the table ends in the middle of record 2");
  EXPECT_THAT(table_of(64, 256), HasSubstr("records of 64 bytes instead of 108"));
  EXPECT_THAT(table_of(0, 112), HasSubstr("records of 0 bytes instead of 108"));
}

TEST_F(ScriptedSa, TableThatIbsimCutAtTheEndOfARecordIsAnError) {
  agent = [&](const Sent& query) {
    Editor<RmppHeader>(port.reply_table(query, 8, Buffer(200, 1))).set(RmppHeader::first, false);
  };
  EXPECT_EQ(code_of(client.run(client.sa.table<LinkRecord>())), std::errc::bad_message);
}

TEST_F(ScriptedSa, TableWithoutRmppIsNotPaddedWithRecords) {
  agent = [&](const Sent& query) {
    Editor<SaHeader>(port.reply(query, MadStatus::ok, Buffer(16, 1)))
        .set(SaHeader::attribute_offset, 1);
  };
  EXPECT_EQ(must(client.run(client.sa.table<LinkRecord>())).size(), 2);
}

TEST_F(ScriptedSa, WrongOrShortReplyIsAnError) {
  agent = [&](const Sent& query) { port.reply(query, MadStatus::ok).resize(100); };
  EXPECT_THAT(get(1).error().message, HasSubstr("has 100 bytes instead of 164"));
  agent = [&](const Sent& query) {
    Editor<MadHeader>(port.reply(query, MadStatus::ok)).set(MadHeader::attribute_id, 0x35);
  };
  EXPECT_THAT(get(1).error().message, HasSubstr("holds attribute 0x0035"));
}

TEST_F(ScriptedSa, RefusalKeepsItsStatus) {
  agent = [&](const Sent& query) { port.reply(query, sa_status::no_records); };
  const Error error = get(1).error();
  EXPECT_EQ(error.code, std::errc::no_message);
  EXPECT_EQ(error.mad_status, 0x0300);
}

TEST_F(ScriptedSa, FieldWithoutAComponentIsRefusedUnsent) {
  const auto query = Query<PortInfoRecord>{}.where(PortInfo::link_speed_ext_active2, 1);
  EXPECT_THAT(client.run(client.sa.table(query)).error().message,
              HasSubstr("cannot select by LinkSpeedExtActive2"));
  EXPECT_THAT(queries, testing::IsEmpty());
}

TEST_F(ScriptedSa, PortWithoutAnSmFailsAtOnce) {
  port.state.state = PortState::init;
  EXPECT_THAT(get(1).error().message, HasSubstr("is a subnet manager running?"));
  port.state.state = PortState::active;
  pass(100ms);
  EXPECT_TRUE(get(1));
}

TEST_F(ScriptedSa, OmniPathRedirectionHasALongLid) {
  port.state.link_layer = LinkLayer::omni_path;
  port.script = [&](const Sent& probe) {
    OpaClassPortInfo info;
    info.set(OpaClassPortInfo::redirect_lid, Lid{0x12'3456}).set(OpaClassPortInfo::redirect_sl, 20);
    port.reply(probe, MadStatus::ok, info.bytes);
  };
  must(client.run(client.sa.probe()));
  EXPECT_EQ(port.sent[0].bytes.size(), 56);
  EXPECT_EQ(client.sa.channel().peer(),
            (Address{.lid = Lid{0x12'3456}, .pkey_index = 1, .sl = 20}));
}

TEST_F(ScriptedSa, OmniPathSmpHasItsOwnLayout) {
  port.state.link_layer = LinkLayer::omni_path;
  agent = [&](const Sent& query) {
    port.reply(query, MadStatus::ok, OpaNodeInfo().set(OpaNodeInfo::num_ports, 48).bytes);
  };
  const auto info = must(client.run(client.smp.get<OpaNodeInfo>(SmpRoute::directed({1, 7}))));
  EXPECT_EQ(info[OpaNodeInfo::num_ports], 48);
  const Buffer& smp = queries[0].bytes;
  EXPECT_THAT(Buffer(smp.begin(), smp.begin() + 8), ElementsAre(0x80, 0x81, 0x80, 1, 0, 0, 0, 2));
  EXPECT_THAT(Buffer(smp.begin() + 32, smp.begin() + 43),
              ElementsAre(255, 255, 255, 255, 255, 255, 255, 255, 0, 1, 7));
  EXPECT_EQ(queries[0].to.pkey_index, 1);
}

TEST_F(ScriptedSa, TraceTableAnswersAPathWithHops) {
  agent = [&](const Sent& query) {
    Editor<MadHeader>(port.reply_table(query, 48, Buffer(3 * 48, 1)))
        .set(MadHeader::attribute_id, TraceRecord::id);
  };
  EXPECT_EQ(must(client.run(client.sa.trace({}))).size(), 3);
  EXPECT_EQ(queries[0].header()[MadHeader::method], Method::get_trace_table);
  EXPECT_EQ(queries[0].attribute_id(), PathRecord::id);
}

TEST_F(ScriptedSa, WatchdogEndsARequestThatThePortForgot) {
  agent = nullptr;
  EXPECT_EQ(client.run(client.smp.get<NodeInfo>({})).error().message,
            "Get(NodeInfo) via 0: the port reported neither a reply nor a failure");
  EXPECT_EQ(port.now(), TimePoint(8s));
}

TEST_F(ScriptedSa, FailedPortEndsTheRun) {
  agent = [&](const Sent&) { port.is_gone = true; };
  EXPECT_EQ(get(1).error().message, "the device is gone");
  EXPECT_EQ(port.cancels, 1);
}

TEST_F(ScriptedSa, BlockingInsideATaskIsRefused) {
  const auto block = [](ScriptedSa& test) -> Task<std::errc> { co_return code_of(test.get(1)); };
  EXPECT_EQ(must(client.run(block(*this))), std::errc::resource_deadlock_would_occur);
}

struct ScriptedPma : ScriptedSa {
  /// Which attributes a read asks for, and what it makes of counters that are all ones.
  PortReading read(std::uint32_t mask, std::uint32_t mask2) {
    probe_answer.set(ClassPortInfo::capability_mask, mask)
        .set(ClassPortInfo::capability_mask2, mask2);
    agent = [&](const Sent& query) { port.reply(query, MadStatus::ok, Buffer(192, 0xFF)); };
    return must(client.run(client.performance.read(Lid{4}, 1)));
  }
};

using Extended = PortCountersExtended;

TEST_F(ScriptedPma, OldNodeGivesBasicCounters) {
  const PortReading reading = read(0, 0);
  EXPECT_EQ(queries.size(), 1);
  EXPECT_EQ(reading[Extended::port_xmit_data], UINT32_MAX);
  EXPECT_TRUE(reading.is_saturated(Extended::local_link_integrity_errors));
  EXPECT_EQ(reading[Extended::port_xmit_wait], std::nullopt);
  EXPECT_EQ(reading[Extended::port_unicast_rcv_pkts], std::nullopt);
}

TEST_F(ScriptedPma, ExtendedTrafficCountersNeedBothAttributes) {
  const PortReading reading = read(performance_capability::extended_width_no_ietf, 0);
  EXPECT_EQ(queries.size(), 2);
  EXPECT_EQ(reading[Extended::port_xmit_data], UINT64_MAX);
  EXPECT_EQ(reading[Extended::symbol_error_counter], 0xFFFF);
  EXPECT_EQ(reading[Extended::port_unicast_rcv_pkts], std::nullopt);
}

TEST_F(ScriptedPma, NewNodeGivesEverythingInOneAttribute) {
  const PortReading reading = read(performance_capability::extended_width,
                                   performance_capability2::extended_error_counters);
  EXPECT_EQ(queries.size(), 1);
  EXPECT_EQ(reading[Extended::symbol_error_counter], UINT64_MAX);
}

TEST_F(ScriptedPma, ResetSelectsOnlyTheCountersThatTheNodeHas) {
  const std::pair<std::uint32_t, std::uint32_t> cases[] = {
      {0, 0x0FFF},
      {performance_capability::xmit_wait, 0x1FFF},
      {performance_capability::qp1_dropped, 0x2FFF}};
  for (const auto& [capability, selected] : cases) {
    client.performance.forget_nodes();
    read(performance_capability::extended_width | capability,
         performance_capability2::extended_error_counters);
    must(client.run(client.performance.reset(Lid{4}, 1)));
    const Bytes data = Bytes(queries.back().bytes).subspan(data_offset(queries.back().header()));
    EXPECT_EQ(Extended::from(data)[Extended::counter_select2], selected);
  }
}

TEST_F(ScriptedPma, PortsOfOneNodeShareAProbe) {
  const std::vector<unsigned> ports{1, 2, 3, 4};
  must(client.run(collect(
      client, ports, 4, [&](unsigned number) { return client.performance.read(Lid{4}, number); })));
  EXPECT_EQ(port.sent.size(), 5);
}

TEST(SmpRoute, ReadsTheStockFormAndRefusesTheRest) {
  EXPECT_EQ(must(SmpRoute::parse("0, 1,7")), SmpRoute::directed({1, 7}));
  EXPECT_EQ(to_string(must(SmpRoute::parse("0,3", Lid{5}))), "LID 5 then 0,3");
  for (const char* text : {"", "1,7", "0,", "0,256", "0,x"}) EXPECT_FALSE(SmpRoute::parse(text));
  std::string longest = "0";
  for (unsigned hop = 0; hop < max_hops; ++hop) longest += ",1";
  EXPECT_FALSE(must(SmpRoute::parse(longest)).then(1).is_valid());
  EXPECT_THAT(SmpRoute::parse(longest + ",1").error().message, HasSubstr("63 hops"));
}

}  // namespace
}  // namespace madloom
