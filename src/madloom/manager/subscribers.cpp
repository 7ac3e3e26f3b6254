#include "madloom/manager/subscribers.hpp"

#include <deque>

#include "madloom/async/task_group.hpp"
#include "madloom/client/channel.hpp"

namespace madloom::manager {
namespace {

constexpr std::size_t max_filters_per_port = 256;
/// Enough for every port of a full subnet to leave and come back.
constexpr std::size_t max_waiting_reports = 2 * raw(max_unicast_lid);
constexpr ChannelOptions report_options{.timeout = std::chrono::milliseconds(250), .retries = 31};

bool matches(const InformInfo& filter, const Notice& notice) {
  const auto allows = [&](const auto& field, std::uint64_t value) {
    const auto wanted = static_cast<std::uint64_t>(filter[field]);
    return wanted == value || wanted == field.range.max();
  };
  const Lid first = filter[InformInfo::lid_range_begin];
  const Lid last = std::max(first, filter[InformInfo::lid_range_end]);
  const Lid issuer = notice[Notice::issuer_lid];
  const bool is_from_there = filter[InformInfo::gid] != Gid{}
                                 ? filter[InformInfo::gid] == notice[Notice::issuer_gid]
                                 : first == permissive_lid || (first <= issuer && issuer <= last);
  return is_from_there && (filter[InformInfo::is_generic] != 0) == notice[Notice::is_generic] &&
         allows(InformInfo::type, raw(notice[Notice::type])) &&
         allows(InformInfo::trap_number, raw(notice[Notice::trap_number])) &&
         allows(InformInfo::producer_type, notice[Notice::producer_type]);
}

}  // namespace

/// One port. It gets one Report at a time, so that a loss cannot put a port's return before its
/// departure.
class Subscribers::Subscriber {
 public:
  Subscriber(Fabric& fabric, const Port& port, Requester& requester)
      : fabric_(fabric), port_(port), channel_(requester, report_options), sender_(requester) {}

  void report(const Notice& notice) {
    if (waiting_.size() == max_waiting_reports) return fabric_.count_drop(Drop::client_not_reading);
    waiting_.push_back(notice);
    if (waiting_.size() == 1) sender_.spawn(send_reports());
  }

  std::vector<InformInfo> filters;

 private:
  Task<> send_reports() {
    while (!waiting_.empty()) {
      Request request = request_for(sa_service, Method::report, schema_for<Notice>);
      request.to = Address{.lid = port_.lid()};
      request.min_reply_bytes = 0;
      Exchange exchange(channel_, request, waiting_.front().bytes);
      const auto reply = co_await exchange;
      waiting_.pop_front();
      // A program that is only slow finds that Report in its queue. If it is gone, the next one on
      // that port should not get its old news.
      if (!reply && !is_listening()) waiting_.clear();
    }
  }

  bool is_listening() const {
    std::array<std::uint8_t, ib_mad_bytes> report{};
    Editor<MadHeader>(report)
        .set(MadHeader::base_version, sa_service.base_version)
        .set(MadHeader::mgmt_class, sa_service.mgmt_class)
        .set(MadHeader::class_version, sa_service.class_version)
        .set(MadHeader::method, Method::report);
    return fabric_.has_recipient(port_, report);
  }

  Fabric& fabric_;
  const Port& port_;
  Channel channel_;
  std::deque<Notice> waiting_;
  TaskGroup sender_;
};

Subscribers::Subscribers(Fabric& fabric, const Subnet& subnet, Requester& requester)
    : fabric_(fabric), subnet_(subnet), requester_(requester) {}

Subscribers::~Subscribers() = default;

MadStatus Subscribers::change(const Address& sender, InformInfo filter) {
  Port* port = subnet_.find(sender.lid);
  const unsigned subscribe = filter[InformInfo::subscribe];
  if (port == nullptr || subscribe > 1) return sa_status::invalid_request;
  filter.set(InformInfo::subscribe, 0).set(InformInfo::qpn, 0);

  auto& subscriber = subscribers_[port];
  if (!subscriber) subscriber = std::make_unique<Subscriber>(fabric_, *port, requester_);
  std::vector<InformInfo>& filters = subscriber->filters;
  const bool was_there = std::erase(filters, filter) != 0;
  if (subscribe == 0) {
    if (filters.empty()) subscribers_.erase(port);
    return was_there ? MadStatus::ok : sa_status::invalid_request;
  }
  if (filters.size() == max_filters_per_port) return sa_status::no_resources;
  filters.push_back(filter);
  return MadStatus::ok;
}

void Subscribers::publish(const Notice& notice) {
  const auto wants_it = [&](const InformInfo& filter) { return matches(filter, notice); };
  for (const auto& [port, subscriber] : subscribers_) {
    if (subnet_.contains(*port) && std::ranges::any_of(subscriber->filters, wants_it)) {
      subscriber->report(notice);
    }
  }
}

}  // namespace madloom::manager
