#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "madloom/survey/counter_sweep.hpp"
#include "madloom/topology/name_map.hpp"

namespace madloom {

struct ExporterOptions {
  /// How long a topology is reused. A port that stops answering, or a LID that moves, ends it
  /// early.
  Duration refresh_interval = std::chrono::minutes(5);
  NameMap names;
};

/// Makes the answers to Prometheus's scrapes. The surveyor must outlive it.
class Exporter {
 public:
  Exporter(Surveyor& surveyor, ExporterOptions options)
      : surveyor_(surveyor), options_(std::move(options)) {}

  /// Reads every port. If it can read none, the metrics say so and `last_error` says why.
  Task<std::string> scrape();

  /// Discovers the topology now. What has gone silent since the last time stays in it.
  Task<Result<void>> refresh();

  const std::optional<Error>& last_error() const { return last_error_; }

 private:
  Task<Result<std::vector<PortSample>>> sweep();
  std::string own_metrics(TimePoint start) const;

  Surveyor& surveyor_;
  ExporterOptions options_;
  Survey survey_;
  bool has_hidden_nodes_ = false;
  TimePoint discovered_at_;
  TimePoint refresh_at_ = TimePoint::min();
  Duration discovery_time_{};
  /// How many ports the first sweep of this topology could not read.
  std::optional<std::size_t> unread_at_first_;
  std::uint64_t sweeps_ = 0;
  std::uint64_t failed_sweeps_ = 0;
  std::uint64_t discoveries_ = 0;
  std::optional<Error> last_error_;
};

/// Runs a sweep for one thread at a time. Threads that ask while one runs get its result.
class SharedSweep {
 public:
  using Text = std::shared_ptr<const std::string>;

  explicit SharedSweep(std::function<std::string()> sweep) : sweep_(std::move(sweep)) {}

  Text get();

 private:
  std::function<std::string()> sweep_;
  std::mutex mutex_;
  std::shared_future<Text> running_;
};

}  // namespace madloom
