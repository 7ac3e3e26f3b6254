#pragma once

#include <map>
#include <optional>

#include "madloom/base/timer_queue.hpp"
#include "madloom/hardware/network.hpp"
#include "madloom/hardware/packet.hpp"

namespace madloom {

/// The traps of a whole fabric that their SM has not yet repressed. Each is repeated until it is.
class TrapSender {
 public:
  static constexpr Duration repeat_interval = std::chrono::seconds(1);

  /// A port has one trap of each number outstanding: a newer one takes its place.
  void add(const hardware::Network::RaisedTrap& raised, TimePoint now);
  void repress(hardware::Port& issuer, const hardware::Packet& repress);

  TimePoint next_deadline() const { return timers_.next_deadline(); }
  /// Writes a trap that is due into `packet`, and gives the port that sends it.
  hardware::Port* poll(TimePoint now, hardware::Packet& packet);

 private:
  struct Trap {
    hardware::Network::RaisedTrap raised;
    std::uint64_t tid = 0;
  };

  SlotPool<Trap> traps_;
  std::map<std::pair<hardware::Port*, TrapNumber>, Slot> index_;
  TimerQueue timers_;
  std::uint64_t last_tid_ = 0;
};

}  // namespace madloom
