#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "madloom/async/scheduler.hpp"
#include "madloom/async/task.hpp"
#include "madloom/port/mad_port.hpp"

namespace madloom {

class Exchange;

/// `Result<T>`, unless `T` is a result already.
template <class T>
struct AsResult {
  using Type = Result<T>;
};
template <class T>
struct AsResult<Result<T>> {
  using Type = Result<T>;
};

/// Drives one port for the tasks of one thread: it hands each reply to the request that awaits it,
/// and each request to its server. It owns no event loop. The port must outlive it, and it must
/// outlive its tasks, clients and servers.
class Requester {
 public:
  explicit Requester(MadPort& port);
  Requester(const Requester&) = delete;
  Requester& operator=(const Requester&) = delete;
  ~Requester();

  /// Blocks until the task is done, and meanwhile runs every other task and server. If the port
  /// fails, the task is cancelled and the port's error is the result.
  template <class T>
  typename AsResult<T>::Type run(Task<T> task) {
    auto ran = drive([&] { task.start(); }, [&] { return task.is_done(); });
    if (!ran) return fail(std::move(ran.error()));
    if constexpr (std::is_void_v<T>) {
      task.take();
      return {};
    } else {
      return task.take();
    }
  }

  /// Runs tasks and servers until the deadline, or until the port fails.
  Result<void> run_until(TimePoint deadline);

  /// For a foreign event loop: call `step` when `fd` is readable, at `next_deadline`, and after
  /// spawning a task from outside. It does a bounded amount of work and never blocks.
  Result<void> step(TimePoint now);
  int fd() const { return port_.fd(); }
  TimePoint next_deadline() const;

  TimePoint now() const { return port_.now(); }
  Sleep sleep_for(Duration duration) { return scheduler_.sleep_until(now() + duration); }
  Scheduler& scheduler() { return scheduler_; }
  /// So that a requester can be given to `TaskGroup`, `for_each`, `collect` and `until`.
  operator Scheduler&() { return scheduler_; }

  MadPort& port() { return port_; }

  /// The port's status, no older than `max_age`. The pointer lasts until the next call.
  Result<const PortStatus*> port_status(Duration max_age = std::chrono::seconds(1));

  /// After a failure that an old status may explain. On hardware a reading opens over a hundred
  /// files, so the failures of 100 ms share one.
  Result<const PortStatus*> refresh_port_status();

  /// How to reach QP1 of a port in the default partition.
  Result<Address> address_of(Lid lid);
  /// How to reach the SA, before any redirection.
  Result<Address> sa_address();

 private:
  friend class Exchange;
  friend class MadServer;
  struct State;
  using Listener = std::function<void(const Received&)>;

  Result<void> drive(const std::function<void()>& start, const std::function<bool()>& is_done);
  Result<AgentId> agent_for(MgmtClass mgmt_class, std::uint32_t oui);
  void listen(AgentId agent, Listener listener);
  std::uint32_t next_tid();
  void track(Exchange& exchange);
  void untrack(const Exchange& exchange);
  void dispatch(const Received& received);
  void run_watchdog(TimePoint now);

  MadPort& port_;
  Scheduler scheduler_;
  std::unique_ptr<State> state_;
};

}  // namespace madloom
