#include "madloom/survey/exporter.hpp"

#include "madloom/survey/discovery.hpp"
#include "madloom/survey/metrics.hpp"
#include "madloom/topology/comparison.hpp"

namespace madloom {
namespace {

/// Only another discovery shows what is behind a silent port, or that its LID has changed.
constexpr Duration rediscovery_interval = std::chrono::seconds(30);

double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

Task<Result<void>> Exporter::refresh() {
  const TimePoint start = surveyor_.requester().now();
  auto fresh = co_await discover(surveyor_);
  if (!fresh) co_return fail(fresh.error());
  options_.names.apply_to(fresh->topology);
  // Hosts behind a switch whose agent is dead still answer by LID.
  has_hidden_nodes_ = restore_hidden(survey_.topology, fresh->topology, fresh->unreachable);
  // A restored node is asked again in every sweep, which is what says whether it answers.
  std::erase_if(fresh->unreachable, [&](const Unreachable& entry) {
    return entry.behind && fresh->topology[*entry.behind].peer &&
           fresh->topology[*entry.behind].peer->node >= fresh->details.size();
  });
  survey_ = {std::move(fresh->topology), std::move(fresh->unreachable)};
  surveyor_.forget_nodes();
  discovered_at_ = surveyor_.requester().now();
  discovery_time_ = discovered_at_ - start;
  refresh_at_ = discovered_at_ + options_.refresh_interval;
  unread_at_first_.reset();
  ++discoveries_;
  co_return Result<void>();
}

Task<Result<std::vector<PortSample>>> Exporter::sweep() {
  for (;;) {
    const bool is_due = surveyor_.requester().now() >= refresh_at_;
    if (is_due) {
      if (const auto refreshed = co_await refresh(); !refreshed) co_return fail(refreshed.error());
    }
    const std::vector<PortRef> ports = survey_.connected_ports();
    const Lids lids = is_due && !has_hidden_nodes_ ? Lids::fresh : Lids::old;
    auto samples = co_await read_counters(surveyor_, survey_.topology, ports, lids);
    if (!samples) co_return samples;

    std::size_t unread = 0;
    bool has_wrong_lid = false;
    for (const PortSample& sample : *samples) {
      unread += !sample.reading;
      has_wrong_lid =
          has_wrong_lid || (!sample.reading && sample.reading.error().code == wrong_lid);
    }
    if (is_due) unread_at_first_ = unread;
    if (unread > 0 || has_hidden_nodes_ || !survey_.unreachable.empty()) {
      refresh_at_ = std::min(refresh_at_, discovered_at_ + rediscovery_interval);
    }
    const bool has_changed = unread != unread_at_first_.value_or(0);
    if (has_changed || (has_wrong_lid && !is_due)) refresh_at_ = TimePoint::min();
    // Silence has already cost this scrape its timeouts, so that discovery is left to the next.
    if (is_due || !has_wrong_lid) co_return samples;
  }
}

Task<std::string> Exporter::scrape() {
  const TimePoint start = surveyor_.requester().now();
  auto samples = co_await sweep();
  ++sweeps_;
  if (!samples) {
    ++failed_sweeps_;
    last_error_ = samples.error();
    refresh_at_ = TimePoint::min();
    co_return own_metrics(start);
  }
  last_error_.reset();
  co_return to_metrics(CounterReport(survey_, std::move(*samples))) + own_metrics(start);
}

std::string Exporter::own_metrics(TimePoint start) const {
  const TimePoint now = surveyor_.requester().now();
  const auto count = [](std::string_view name, std::string_view help, std::uint64_t value) {
    return single_metric(name, help, static_cast<double>(value));
  };
  std::string text =
      count("madloom_sweep_success", "Whether the local port could run this sweep.", !last_error_) +
      single_metric("madloom_sweep_duration_seconds", "How long this sweep took.",
                    in_seconds(now - start)) +
      count("madloom_sweeps_total", "Sweeps so far. Scrapes that overlap share one.", sweeps_) +
      count("madloom_sweep_failures_total", "Sweeps that could not run.", failed_sweeps_) +
      count("madloom_request_timeouts_total", "Requests that used up a round of tries.",
            surveyor_.timeout_count()) +
      count("madloom_discoveries_total", "Discoveries of the topology.", discoveries_);
  if (discoveries_ == 0) return text;
  return text +
         single_metric("madloom_discovery_duration_seconds", "How long the last discovery took.",
                       in_seconds(discovery_time_)) +
         single_metric("madloom_topology_age_seconds", "The time since the last discovery.",
                       in_seconds(now - discovered_at_)) +
         count("madloom_nodes", "Nodes in the topology.", survey_.topology.nodes.size());
}

SharedSweep::Text SharedSweep::get() {
  std::packaged_task<Text()> task([this] { return std::make_shared<const std::string>(sweep_()); });
  std::unique_lock lock(mutex_);
  const bool leads = !running_.valid();
  if (leads) running_ = task.get_future();
  const std::shared_future<Text> result = running_;
  lock.unlock();
  if (leads) {
    task();
    lock.lock();
    running_ = {};
    lock.unlock();
  }
  return result.get();
}

}  // namespace madloom
