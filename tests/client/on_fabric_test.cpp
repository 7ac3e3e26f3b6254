#include <numeric>

#include <gmock/gmock.h>

#include "madloom/client/ping.hpp"
#include "madloom/client/subscription.hpp"
#include "madloom/manager/resident_client.hpp"
#include "support/star_fabric.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Service vendor_service{MgmtClass{0x30}, 1, 0x123456};

/// The client is host 2. The other hosts run whatever servers the test gives them.
struct OnFabric : testing::Test, StarFabric {
  explicit OnFabric(const FabricOptions& options = {}) : StarFabric(options) {}

  Client& at(unsigned lid) {
    return residents.try_emplace(lid, fabric, host(lid)).first->second.client();
  }
  MadServer& serve(unsigned lid, Service service, MethodMask methods, MadServer::Handler handler) {
    return *servers.emplace_back(
        must(MadServer::start(at(lid), {service, methods}, std::move(handler))));
  }
  void serve_sa(unsigned lid, MadServer::Handler handler) {
    serve(lid, sa_service, {Method::get, Method::set, Method::get_table, Method::get_multi},
          [handler = std::move(handler)](const Incoming& request) {
            return request.attribute_id() == OpaClassPortInfo::id ? request.reply()
                                                                  : handler(request);
          });
  }
  Result<Buffer> call(Method method, Buffer data = {}) {
    return client.run(channel.call({.service = vendor_service,
                                    .to = Address{Lid{3}},
                                    .method = method,
                                    .framing = Framing::rmpp},
                                   std::move(data)));
  }
  std::string name_at(SmpRoute route) {
    const auto answer = client.run(client.smp.get<NodeDescription>(route));
    return answer ? std::string((*answer)[NodeDescription::text]) : answer.error().message;
  }
  void pass(Duration time) { must(client.run_until(client.now() + time)); }

  std::map<unsigned, ResidentClient> residents;
  std::vector<std::unique_ptr<MadServer>> servers;
  LocalPort port{fabric, host(2)};
  Client client{port};
  Channel channel{client, {.timeout = 3s, .retries = 5}};
};

template <class Record>
std::vector<Record> numbered(unsigned count, unsigned first_lid) {
  std::vector<Record> records(count);
  for (Record& record : records) record.set(Record::lid, Lid{first_lid++});
  return records;
}

TEST_F(OnFabric, SmpTakesEveryKindOfRoute) {
  EXPECT_EQ(name_at({}), "host2");
  EXPECT_EQ(name_at(SmpRoute::directed({1, 3})), "host3");
  EXPECT_EQ(name_at(Lid{4}), "host4");
  EXPECT_EQ(name_at(SmpRoute(switch_lid).then(1)), "host1");
  EXPECT_EQ(name_at(SmpRoute::directed({1}).then(Lid{4})), "host4");
  EXPECT_EQ(name_at(SmpRoute::directed({1, 9})),
            "Get(NodeDescription) via 0,1,9: no reply after 3 tries");
  EXPECT_THAT(name_at(SmpRoute::directed({1, 257})), HasSubstr("ports up to 255"));
  EXPECT_EQ(client.run(client.smp.get<PortInfo>(switch_lid, 9)).error().message,
            "Get(PortInfo, 9) to LID 5: a field or the modifier is invalid (status 0x001c)");
}

TEST_F(OnFabric, SmpCarriesTheMKey) {
  PortInfo info = must(client.run(client.smp.get<PortInfo>(Lid{3}, 1)));
  info.set(PortInfo::port_state, PortState::no_change).set(PortInfo::physical_state, {});
  info.set(PortInfo::m_key, 0x77).set(PortInfo::m_key_protect_bits, 2);
  must(client.run(client.smp.set(Lid{3}, info, 1)));
  EXPECT_THAT(name_at(Lid{3}), HasSubstr("no reply"));
  client.smp.set_m_key(0x77);
  EXPECT_EQ(name_at(Lid{3}), "host3");
  EXPECT_EQ(name_at(SmpRoute::directed({1, 3})), "host3");
}

TEST_F(OnFabric, CountersAreReadAndReset) {
  const auto downed = [&] {
    const auto reading = must(client.run(client.performance.read(switch_lid, 4)));
    return reading[PortCountersExtended::link_downed_counter];
  };
  fabric.network().retrain(fabric.network()[host(4)]);
  EXPECT_EQ(downed(), 1);
  must(client.run(client.performance.reset(switch_lid, 4)));
  EXPECT_EQ(downed(), 0);
}

TEST_F(OnFabric, ServerEchoesAnySizeBothWays) {
  serve(3, vendor_service, {Method::set},
        [](const Incoming& request) { return request.reply(request.data(), Framing::rmpp); });
  for (const std::size_t size : {0, 1, 216, 217, 8 << 20}) {
    Buffer data(size);
    std::iota(data.begin(), data.end(), std::uint8_t{1});
    EXPECT_TRUE(must(call(Method::set, data)) == data) << size;
  }
  EXPECT_EQ(code_of(call(Method::get)), std::errc::not_supported);
}

TEST_F(OnFabric, ServerMayAnswerLater) {
  TaskGroup answers(at(3));
  const auto answer_later = [](Client& server, Incoming request) -> Task<> {
    co_await server.sleep_for(1s);
    const Buffer data{42};
    must(request.reply(data, Framing::rmpp));
  };
  serve(3, vendor_service, {Method::get}, [&](const Incoming& request) -> Result<void> {
    answers.spawn(answer_later(at(3), request));
    return {};
  });
  EXPECT_THAT(must(call(Method::get)), ElementsAre(42));
}

TEST_F(OnFabric, MethodHasOneServerAtATime) {
  auto first = must(serve_ping(at(3), "first"));
  EXPECT_FALSE(serve_ping(at(3), "second"));
  EXPECT_EQ(must(client.run(ping(channel, {Lid{3}}))).host, "first");
  first.reset();
  EXPECT_THAT(client.run(ping(channel, {Lid{3}})).error().message, HasSubstr("no ping server"));
  const auto second = must(serve_ping(at(3), "second"));
  EXPECT_EQ(must(client.run(ping(channel, {Lid{3}}))).host, "second");
}

TEST_F(OnFabric, ReplyThatDoesNotFitItsClassIsCounted) {
  const Service plain{MgmtClass{0x09}};
  const MadServer& server = serve(
      3, plain, {Method::get}, [](const Incoming& request) { return request.reply(Buffer(233)); });
  EXPECT_FALSE(client.run(channel.call({.service = plain, .to = Address{Lid{3}}})));
  EXPECT_THAT(server.stats().last_failure.message, HasSubstr("257 bytes"));
}

TEST_F(OnFabric, TableArrivesWholeDespiteLoss) {
  const auto records = numbered<NodeRecord>(500, 1);
  serve_sa(1, [&](const Incoming& request) { return request.reply_table(records); });
  fabric.transit().faults = {.loss = 0.02, .duplicate = 0.02, .reorder = 0.02};
  EXPECT_EQ(must(client.run(client.sa.table<NodeRecord>())), records);
}

TEST_F(OnFabric, TableThatFillsOneSegmentExactlyIsWhole) {
  serve_sa(
      1, [](const Incoming& request) { return request.reply_table(std::vector<LinkRecord>(25)); });
  EXPECT_EQ(must(client.run(client.sa.table<LinkRecord>())).size(), 25);
}

TEST_F(OnFabric, GetMultiIsDoubleSided) {
  serve_sa(1, [&](const Incoming& request) {
    const auto query = MultiPathRecord::from(request.data());
    EXPECT_EQ(request.data().size(), MultiPathRecord::size_bytes + 50 * 16);
    return request.reply_table(std::vector<PathRecord>(query[MultiPathRecord::numb_path]));
  });
  const auto some = Query<MultiPathRecord>().where(MultiPathRecord::numb_path, 100);
  EXPECT_EQ(
      must(client.run(client.sa.paths(std::vector<Gid>(20), std::vector<Gid>(30), some))).size(),
      100);
  EXPECT_FALSE(client.run(client.sa.paths(std::vector<Gid>(256), std::vector<Gid>(1))));
}

struct OnSlowFabric : OnFabric {
  OnSlowFabric() : OnFabric({.timing = {.hop = 1ms}}) {}
};

TEST_F(OnSlowFabric, CancelDuringReassemblyFreesTheSlot) {
  const auto records = numbered<NodeRecord>(5000, 1);
  serve_sa(1, [&](const Incoming& request) { return request.reply_table(records); });
  client.sa.channel().set_options({.window = 1});
  must(client.run(client.sa.probe()));
  const auto packets_before = fabric.transit().stats().packets;
  EXPECT_FALSE(must(client.run(until(client, client.now() + 40ms, client.sa.table<NodeRecord>()))));
  EXPECT_THAT(fabric.transit().stats().packets - packets_before,
              testing::AllOf(testing::Gt(100), testing::Lt(2800)));
  EXPECT_EQ(client.sa.channel().outstanding(), 0);
  EXPECT_EQ(must(client.run(client.sa.table<NodeRecord>())), records);
  pass(2min);
  EXPECT_EQ(fabric.stats().unfinished_sends + fabric.stats().remembered_transfers, 0);
}

struct OnOmniPath : OnFabric {
  OnOmniPath() : OnFabric({.link_layer = LinkLayer::omni_path}) {}
};

TEST_F(OnOmniPath, ClientProbesIsRedirectedAndReadsLargeSegments) {
  const auto records = numbered<OpaNodeRecord>(100, 0x10000);
  serve(1, in_omni_path(sa_service), {Method::get, Method::get_table}, [](const Incoming& request) {
    OpaClassPortInfo info;
    info.set(OpaClassPortInfo::capability_mask2, 0x400'0000);
    if (request.method() == Method::get) return request.reply(info.bytes);
    return request.refuse(MadStatus::redirect,
                          info.set(OpaClassPortInfo::redirect_lid, Lid{3}).bytes);
  });
  serve(3, in_omni_path(sa_service), {Method::get_table},
        [&](const Incoming& request) { return request.reply_table(records); });
  EXPECT_EQ(must(client.run(client.sa.probe())).mask2, 0x400'0000);

  const auto packets_before = fabric.transit().stats().packets;
  EXPECT_EQ(must(client.run(client.sa.table<OpaNodeRecord>())), records);
  EXPECT_EQ(client.sa.channel().peer()->lid, Lid{3});
  // 12,000 bytes are 7 segments of 1,992, and would be 60 of InfiniBand's.
  EXPECT_THAT(fabric.transit().stats().packets - packets_before,
              testing::AllOf(testing::Ge(7), testing::Lt(20)));
}

struct Subscribing : OnFabric {
  Subscribing() {
    for (const unsigned lid : {1, 3}) {
      serve_sa(lid, [this, lid](const Incoming& request) {
        if (request.attribute_id() == InformInfoRecord::id) return list_subscribers(request, lid);
        const bool subscribes = InformInfo::from(request.data())[InformInfo::subscribe] == 1;
        is_subscribed[lid] = subscribes;
        log.push_back(fmt::format("{}{}", subscribes ? "+" : "-", lid));
        return request.reply(request.data());
      });
    }
  }

  Result<void> list_subscribers(const Incoming& request, unsigned lid) {
    ++listings;
    if (!lists_subscribers) return request.refuse(MadStatus::unsupported_attribute);
    const Buffer records(is_subscribed[lid] ? InformInfoRecord::size_bytes : 0);
    return request.reply_table(schema_for<InformInfoRecord>, records);
  }

  /// Sends a Report from the SA's port, and says whether it was acknowledged.
  bool report(TrapNumber trap, std::uint32_t tid, Gid about = {}) {
    Buffer mad(ib_mad_bytes);
    Editor<MadHeader>(mad)
        .set(MadHeader::base_version, BaseVersion::infiniband)
        .set(MadHeader::mgmt_class, MgmtClass::subnet_administration)
        .set(MadHeader::class_version, sa_class_version)
        .set(MadHeader::method, Method::report)
        .set(MadHeader::tid_low, tid)
        .set(MadHeader::attribute_id, Notice::id);
    Notice()
        .set(Notice::is_generic, true)
        .set(Notice::trap_number, trap)
        .set(Notice::data_details, ServiceTrapDetails().set(ServiceTrapDetails::gid, about).bytes)
        .copy_to(MutableBytes(mad).subspan(SaHeader::size_bytes));
    must(reporter.send(reporting_agent, {Lid{2}}, mad, {1s}));
    pass(2s);
    const auto answer = must(reporter.receive());
    return View<MadHeader>(answer->bytes)[MadHeader::method] == Method::report_response;
  }

  /// The trap numbers and gaps that are waiting.
  std::vector<std::string> drain(Subscription& subscription) {
    std::vector<std::string> events;
    while (auto event = must(client.run(until(client, client.now() + 1ms, subscription.next())))) {
      events.push_back(event->notice ? std::to_string(raw((*event->notice)[Notice::trap_number]))
                                     : event->gap);
    }
    return events;
  }

  std::vector<std::string> log;
  std::map<unsigned, bool> is_subscribed;  // By the LID of the SA.
  bool lists_subscribers = true;
  unsigned listings = 0;
  LocalPort reporter{fabric, host(1)};
  AgentId reporting_agent = must(reporter.register_agent({}));
};

TEST_F(Subscribing, EveryReportIsAcknowledgedAndRepeatsAreDropped) {
  const auto subscription = must(client.run(Subscription::start(client.sa)));
  EXPECT_TRUE(report(TrapNumber::port_in_service, 1));
  EXPECT_TRUE(report(TrapNumber::port_out_of_service, 2));
  EXPECT_TRUE(report(TrapNumber::port_in_service, 1));
  EXPECT_TRUE(report(TrapNumber::port_in_service, 3));
  EXPECT_THAT(drain(*subscription), ElementsAre("64", "65", "64"));
  EXPECT_THAT(client.run(Subscription::start(client.sa)).error().message, HasSubstr("only one"));
}

TEST_F(Subscribing, FollowsANewSmAndRenewsWithAnOldOne) {
  auto subscription = must(client.run(Subscription::start(client.sa)));
  configure(Lid{3});
  pass(3s);
  EXPECT_THAT(log, ElementsAre("+1", "+3"));
  EXPECT_THAT(drain(*subscription),
              ElementsAre("the SM has moved", "subscribed again, with the SM at LID 3"));
  pass(30s);
  subscription.reset();
  pass(1min);
  EXPECT_THAT(log, ElementsAre("+1", "+3", "+3", "-3"));
}

TEST_F(Subscribing, NoticesAnSmThatRestartedInPlace) {
  const auto subscription = must(client.run(Subscription::start(client.sa)));
  for (Duration time = 500ms; time < 40s; time += 1s) {
    pass(time);
    is_subscribed[1] = false;
    pass(3s);
    EXPECT_TRUE(is_subscribed[1]);
    ASSERT_THAT(drain(*subscription), ElementsAre(HasSubstr("forgotten"), HasSubstr("again")));
  }
}

TEST_F(Subscribing, NoticesTenSecondsWithoutTheSa) {
  const auto subscription = must(client.run(Subscription::start(client.sa)));
  pass(1s);
  fabric.transit().faults.loss = 1;
  pass(10s);
  fabric.transit().faults.loss = 0;
  pass(5s);
  EXPECT_THAT(drain(*subscription), ElementsAre(HasSubstr("does not answer"), HasSubstr("again")));
}

TEST_F(Subscribing, TakesTheReturnOfItsOwnPortForAGap) {
  const auto subscription = must(client.run(Subscription::start(client.sa)));
  report(TrapNumber::port_in_service, 1, must(port.status()).gid);
  EXPECT_THAT(drain(*subscription), ElementsAre(HasSubstr("out of the subnet"), "64"));
}

TEST_F(Subscribing, AsksLittleOfAHealthySa) {
  const auto subscription = must(client.run(Subscription::start(client.sa)));
  pass(1min);
  EXPECT_LE(listings + log.size(), 36);
  EXPECT_THAT(drain(*subscription), ElementsAre());
}

TEST_F(Subscribing, KeepsRenewingWithAnSaThatListsNoSubscribers) {
  lists_subscribers = false;
  const auto subscription = must(client.run(Subscription::start(client.sa)));
  is_subscribed[1] = false;
  pass(3s);
  EXPECT_TRUE(is_subscribed[1]);
  EXPECT_THAT(drain(*subscription), ElementsAre());
}

TEST_F(Subscribing, SaysWhenNoticesMayHaveBeenMissed) {
  const auto subscription =
      must(client.run(Subscription::start(client.sa, {}, {.max_unread_notices = 2})));
  for (std::uint32_t tid = 1; tid <= 4; ++tid) report(TrapNumber::port_in_service, tid);
  EXPECT_THAT(drain(*subscription), ElementsAre("64", "64", HasSubstr("faster than")));
  fabric.transit().faults.loss = 1;
  pass(2min);
  fabric.transit().faults.loss = 0;
  pass(20s);
  EXPECT_THAT(drain(*subscription),
              ElementsAre(HasSubstr("does not answer"), HasSubstr("subscribed again")));
  must(client.run(subscription->stop()));
  EXPECT_EQ(log.back(), "-1");
}

}  // namespace
}  // namespace madloom
