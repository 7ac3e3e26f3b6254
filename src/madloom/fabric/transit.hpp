#pragma once

#include <array>
#include <functional>

#include "madloom/base/timer_queue.hpp"
#include "madloom/fabric/options.hpp"
#include "madloom/fabric/traffic.hpp"
#include "madloom/fabric/trap_sender.hpp"
#include "madloom/hardware/chance.hpp"

namespace madloom {

/// The send that a packet belongs to, or answers.
struct PacketOrigin {
  Slot host = no_slot;
  SendId send;
};

/// Everything that happens to a packet between two hosts' software: its trip, the faults and delays
/// on the way, and the nodes' own agents, which answer it or pass it up.
class Transit {
 public:
  /// The software of the hosts, as the hardware sees it.
  struct Hosts {
    std::function<void(Slot host, const Datagram&)> receive;
    std::function<void(PacketOrigin)> report_loss;
  };

  struct Stats {
    std::uint64_t packets = 0;
    std::array<std::uint64_t, hardware::loss_names.size()> losses{};
    EngineStats at_ports_without_host;

    std::uint64_t lost(hardware::Loss reason) const { return losses[raw(reason)]; }
  };

  Transit(hardware::Network& network, const FabricOptions& options, Hosts hosts)
      : network_(network), options_(options), hosts_(std::move(hosts)), chance_(options.seed) {}

  /// Sends a MAD from an end port. False if its address names a P_Key or GID that the port lacks.
  [[nodiscard]] bool send(hardware::Port& source, const Datagram& datagram, PacketOrigin origin,
                          TimePoint now);

  TimePoint next_deadline() const;
  void handle_timeout(TimePoint now);

  PacketFaults faults;
  Traffic traffic;
  /// Sees every packet as its sender sent it.
  std::function<void(const hardware::Packet&, TimePoint)> tap;
  /// Runs before a node with a host answers for its PortInfo.
  std::function<void(hardware::Node&)> before_port_info;

  const Stats& stats() const { return stats_; }
  std::size_t packets_in_flight() const { return flights_.in_use(); }

 private:
  enum class Stage : std::uint8_t { launching, arriving, in_service, passing_up, over };

  struct Flight {
    hardware::Packet packet;
    hardware::Port* port = nullptr;  // That it leaves by, or came in by.
    Address sender;                  // As the port of arrival sees it.
    PacketOrigin origin;
    Stage stage = Stage::over;
    Duration wait{};  // Before the stage begins.
  };

  void fly(Flight& flight, TimePoint now);
  void launch(Flight& flight, TimePoint now);
  void arrive(Flight& flight, TimePoint now);
  void queue_for_firmware(Flight& flight, TimePoint now);
  void serve(Flight& flight, TimePoint now);
  void pass_up(Flight& flight);
  void hold(const Flight& flight, TimePoint until);
  void lose(Flight& flight, hardware::Loss loss);

  hardware::Network& network_;
  const FabricOptions& options_;
  Hosts hosts_;
  hardware::Chance chance_;
  TrapSender traps_;
  Flight current_;
  SlotPool<Flight> flights_;
  TimerQueue timers_;
  Stats stats_;
};

}  // namespace madloom
