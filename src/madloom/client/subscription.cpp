#include "madloom/client/subscription.hpp"

#include <deque>
#include <set>
#include <tuple>

#include "madloom/client/mad_server.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;

/// Time for three tries. An SA that is out of reach for longer gives up on its Reports, too.
constexpr Duration longest_sa_silence = 6s;
/// Longer than any SA goes on repeating a Report.
constexpr Duration repeat_memory = 60s;
constexpr std::size_t max_remembered_reports = 65536;

/// Tells a Report that the SA sent again, because our answer was lost, from a new one.
class RecentReports {
 public:
  bool is_new(const Incoming& report, const Notice& notice, TimePoint now) {
    while (!order_.empty() && (order_.size() >= max_remembered_reports ||
                               order_.front().first + repeat_memory < now)) {
      keys_.erase(order_.front().second);
      order_.pop_front();
    }
    const auto added =
        keys_.emplace(report.header()[MadHeader::tid], report.sender().lid, notice.bytes);
    if (added.second) order_.emplace_back(now, added.first);
    return added.second;
  }

 private:
  using Keys = std::set<std::tuple<std::uint64_t, Lid, decltype(Notice::bytes)>>;

  Keys keys_;
  std::deque<std::pair<TimePoint, Keys::iterator>> order_;
};

Query<InformInfo> with_subscribe(InformInfo filter, bool subscribe) {
  // OpenSM finds the subscription to end by all of its fields, with the QP that asked for it.
  return {filter.set(InformInfo::subscribe, subscribe ? 1 : 0).set(InformInfo::qpn, 1)};
}

}  // namespace

InformInfo all_notices() { return notices_of(TrapNumber{0xFFFF}); }

InformInfo notices_of(TrapNumber trap) {
  constexpr unsigned about_one_second = 18;
  InformInfo filter;
  return filter.set(InformInfo::lid_range_begin, permissive_lid)
      .set(InformInfo::is_generic, 1)
      .set(InformInfo::type, 0xFFFF)
      .set(InformInfo::trap_number, trap)
      .set(InformInfo::resp_time_value, about_one_second)
      .set(InformInfo::producer_type, 0xFF'FFFF);
}

struct Subscription::State {
  /// The LIDs between which Reports travel.
  struct Ends {
    Lid own{};
    Lid sm{};
  };

  State(SaClient& client, std::vector<InformInfo> wanted, const SubscriptionOptions& chosen)
      : sa(client),
        requester(client.channel().requester()),
        filters(std::move(wanted)),
        options(chosen),
        arrived(requester),
        upkeep(requester) {}

  void add(SubscriptionEvent event) {
    event.time = requester.now();
    if (events.size() < options.max_unread_notices) {
      events.push_back(std::move(event));
    } else if (events.empty() || events.back().notice) {
      events.push_back({.gap = "notices came faster than they were read", .time = event.time});
    }
    arrived.notify_all();
  }

  Result<void> handle_report(const Incoming& report) {
    if (report.attribute_id() != Notice::id || report.data().size() < Notice::size_bytes) {
      return report.refuse(MadStatus::unsupported_attribute);
    }
    const Notice notice = Notice::from(report.data());
    auto acknowledged = report.reply(notice.bytes);
    if (!recent.is_new(report, notice, requester.now())) return acknowledged;
    if (is_own_return(notice)) add({.gap = "this port was out of the subnet"});
    add({.notice = notice});
    return acknowledged;
  }

  /// It shows even an absence that fell between two checks.
  bool is_own_return(const Notice& notice) {
    if (!notice[Notice::is_generic] || notice[Notice::trap_number] != TrapNumber::port_in_service) {
      return false;
    }
    const auto status = requester.port_status();
    const View<ServiceTrapDetails> details(notice[Notice::data_details]);
    return status && (*status)->gid.guid() == details[ServiceTrapDetails::gid].guid();
  }

  Task<Result<void>> tell_sa(bool subscribe) {
    for (const InformInfo& filter : filters) {
      auto setting = sa.set(with_subscribe(filter, subscribe));
      const auto answer = co_await setting;
      if (!answer) co_return fail(answer.error());
    }
    co_return Result<void>();
  }

  Ends present_ends() {
    const auto status = requester.port_status();
    return status ? Ends{(*status)->lid, (*status)->sm_lid} : Ends{};
  }

  /// How many subscriptions the SA lists for this port.
  Task<Result<std::size_t>> count_listed() {
    const auto status = requester.port_status();
    if (!status) co_return fail(status.error());
    auto asking =
        sa.table(Query<InformInfoRecord>().where(InformInfoRecord::subscriber_gid, (*status)->gid));
    const auto records = co_await asking;
    if (!records) co_return fail(records.error());
    co_return records->size();
  }

  /// An SA may refuse or ignore the question, or hide the records.
  Task<> learn_listing() {
    auto counting = until(requester, requester.now() + longest_sa_silence, count_listed());
    const auto count = co_await counting;
    if (count && *count) listed = **count;
  }

  /// An SA that lists no subscribers can only be told again, which shows that it is there.
  Task<Result<void>> confirm() {
    if (listed == 0) co_return co_await tell_sa(true);
    const auto count = co_await count_listed();
    if (!count) co_return fail(count.error());
    if (*count >= listed) co_return Result<void>();
    co_return fail(std::errc::connection_reset, "the SA has forgotten the subscription");
  }

  void lapse(std::string why) {
    if (!std::exchange(is_lapsed, true)) add({.gap = std::move(why)});
  }

  Task<> check() {
    const Ends now = present_ends();
    if (now.sm != ends.sm) lapse("the SM has moved");
    if (now.own != ends.own) lapse("this port's LID has changed");
    if (is_lapsed) co_return;
    auto confirming = until(requester, requester.now() + longest_sa_silence, confirm());
    const auto confirmed = co_await confirming;
    if (!confirmed) co_return lapse("the SA does not answer");
    if (!*confirmed) lapse(confirmed->error().message);
  }

  Task<> renew() {
    const Ends now = present_ends();
    const auto renewed = co_await tell_sa(true);
    if (!renewed) co_return lapse("cannot renew the subscription: " + renewed.error().message);
    ends = now;
    if (std::exchange(is_lapsed, false)) {
      listed = 0;
      add({.gap = fmt::format("subscribed again, with the SM at LID {}", raw(ends.sm))});
    }
  }

  Task<> keep_subscribed() {
    for (;;) {
      const TimePoint renew_at = requester.now() + options.renewal_interval;
      if (!is_lapsed && listed == 0) co_await learn_listing();
      // The check comes first, since a renewal would hide that the SA had forgotten.
      do {
        co_await requester.sleep_for(options.check_interval);
        co_await check();
      } while (!is_lapsed && requester.now() < renew_at);
      co_await renew();
    }
  }

  SaClient& sa;
  Requester& requester;
  std::vector<InformInfo> filters;
  SubscriptionOptions options;
  Ends ends;
  std::size_t listed = 0;  // What the SA counted while it surely had the subscription.
  bool is_lapsed = false;
  RecentReports recent;
  std::deque<SubscriptionEvent> events;
  Signal arrived;
  std::unique_ptr<MadServer> reports;
  TaskGroup upkeep;
};

Subscription::Subscription(std::unique_ptr<State> state) : state_(std::move(state)) {}

Task<Result<std::unique_ptr<Subscription>>> Subscription::start(SaClient& sa,
                                                                std::vector<InformInfo> filters,
                                                                SubscriptionOptions options) {
  if (filters.empty()) filters.push_back(all_notices());
  auto owned = std::make_unique<State>(sa, std::move(filters), options);
  State& state = *owned;
  auto reports =
      MadServer::start(state.requester, {.service = sa_service, .methods = {Method::report}},
                       [&state](const Incoming& report) { return state.handle_report(report); });
  if (!reports) {
    co_return fail(reports.error().code,
                   "cannot receive Reports, which only one subscriber on a port can do: {}",
                   reports.error().message);
  }
  state.reports = std::move(*reports);
  // From here on, a failure or a cancellation unsubscribes what the SA may have taken.
  std::unique_ptr<Subscription> subscription(new Subscription(std::move(owned)));
  state.ends = state.present_ends();
  const auto subscribed = co_await state.tell_sa(true);
  if (!subscribed) co_return fail(subscribed.error());
  state.upkeep.spawn(state.keep_subscribed());
  co_return subscription;
}

Subscription::~Subscription() {
  for (const InformInfo& filter : state_->filters) {
    const auto query = with_subscribe(filter, false);
    // Nobody is left to tell if it fails.
    static_cast<void>(
        state_->sa.send_and_forget({Method::set, &schema_for<InformInfo>, query.record.bytes}));
  }
}

Task<SubscriptionEvent> Subscription::next() {
  while (state_->events.empty()) co_await state_->arrived.wait();
  co_return *poll();
}

std::optional<SubscriptionEvent> Subscription::poll() {
  if (state_->events.empty()) return std::nullopt;
  SubscriptionEvent event = std::move(state_->events.front());
  state_->events.pop_front();
  return event;
}

Task<> Subscription::check() { return state_->check(); }

Task<Result<void>> Subscription::stop() {
  state_->upkeep.cancel();
  auto stopped = co_await state_->tell_sa(false);
  if (stopped) state_->filters.clear();
  co_return stopped;
}

}  // namespace madloom
