#pragma once

#include <memory>
#include <vector>

#include "madloom/base/recycling_queue.hpp"
#include "madloom/engine/engine.hpp"
#include "madloom/fabric/transit.hpp"

namespace madloom {

class Endpoint;

/// Software that lives inside a fabric and runs in its time, such as the built-in subnet manager.
class Resident {
 public:
  virtual ~Resident() = default;
  /// When it next has work: `TimePoint::min()` for at once. This is asked very often.
  virtual TimePoint next_deadline() const = 0;
  virtual void step(TimePoint now) = 0;
  /// Nodes have raised traps, which leave after this.
  virtual void before_traps() {}
};

/// A virtual fabric: its hardware, the packets in transit, and an engine for each port that has had
/// a client. It reads no clock: time passes only in `advance_to`. It belongs to one thread, and
/// outlives its endpoints and residents.
class Fabric {
 public:
  struct Stats {
    EngineStats engines;  ///< Summed over all ports.
    std::size_t agents = 0;
    std::size_t unfinished_sends = 0;
    std::size_t remembered_transfers = 0;
  };

  explicit Fabric(Topology topology, const FabricOptions& options = {});
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;

  hardware::Network& network() { return network_; }
  Transit& transit() { return transit_; }
  const FabricOptions& options() const { return options_; }
  Stats stats() const;
  /// Whether a program on the end port would get this MAD.
  bool has_recipient(const hardware::Port& port, Bytes mad) const {
    return port.host != no_slot && hosts_[port.host]->engine.has_recipient(mad);
  }
  /// For what is dropped between an engine and its user.
  void count_drop(Drop reason) { above_engines_.count(reason); }

  TimePoint now() const { return now_; }
  /// Does all that takes no time. Called from within a resident or an endpoint's receiver, it does
  /// nothing: the call that is under way will do the work.
  void run();
  /// Moves the clock from each deadline to the next, and never backwards.
  void advance_to(TimePoint time);
  /// As `advance_to`, for a real clock. What is long overdue happens once, where replaying it could
  /// take longer than the time that it stands for.
  void catch_up(TimePoint time);
  TimePoint next_deadline() const;

  void add_resident(Resident& resident) { residents_.push_back(&resident); }
  void remove_resident(Resident& resident) { std::erase(residents_, &resident); }

 private:
  friend class Endpoint;

  /// The software side of one end port.
  struct Host {
    struct Owner {
      Endpoint* endpoint;
      AgentId agent;
    };

    Host(hardware::Port& at, const EngineOptions& options) : port(at), engine(options) {}

    hardware::Port& port;
    Engine engine;
    tsl::robin_map<AgentNumber, Owner> owners;
    bool is_ready = false;
    TimePoint timer = never;
  };

  Host& host_at(hardware::Port& port);
  void make_ready(Host& host);
  void serve(Host& host);
  void receive(Slot slot, const Datagram& datagram);
  void run_timers();

  FabricOptions options_;
  hardware::Network network_;
  Transit transit_;
  std::vector<std::unique_ptr<Host>> hosts_;
  RecyclingQueue<Host*> ready_;
  TimerQueue host_timers_;
  std::vector<Resident*> residents_;
  std::vector<PacketOrigin> lost_;
  EngineStats above_engines_;
  TimePoint now_{};
  bool is_running_ = false;
};

}  // namespace madloom
