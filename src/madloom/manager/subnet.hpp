#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "madloom/hardware/network.hpp"

/// The parts of the built-in subnet manager and its SA.
namespace madloom::manager {

using hardware::Node;
using hardware::Port;

/// As in OpenSM: about a second.
inline constexpr unsigned subnet_timeout = 18;

inline Gid gid_of(const Port& port) {
  return Gid::from(port.info[PortInfo::gid_prefix], port.guid());
}

/// The ports that an end port speaks for.
inline std::span<Port> ports_of(Port& member) {
  return member.node->is_switch() ? member.node->ports() : std::span(&member, 1);
}

/// The part of a network that an SM on one port can reach, as of the last sweep. The network must
/// outlive it.
class Subnet {
 public:
  /// An end port that came into service or left it.
  struct Change {
    Gid gid;
    bool is_in_service;
  };

  Subnet(hardware::Network& network, Port& home);

  /// Finds the ports, gives them LIDs and activates their links.
  std::vector<Change> sweep();

  hardware::Network& network() const { return network_; }
  Port& home() const { return home_; }
  /// The end ports, in the order of their nodes.
  std::span<Port* const> members() const { return members_; }
  bool contains(Port& port) const { return seats_[index_of(port.end_port())].is_member; }
  /// Whether the port has a link, and that leads to a member.
  bool leads_inside(const Port& port) const {
    return port.peer != nullptr && port.state() != PortState::down && contains(*port.peer);
  }

  Lid highest_lid() const { return Lid{static_cast<std::uint32_t>(by_lid_.size() - 1)}; }
  Port* find(Lid lid) const { return raw(lid) < by_lid_.size() ? by_lid_[raw(lid)] : nullptr; }
  Port* find(const Gid& gid) const;
  /// The members whose own GUID, or whose node's, this is.
  std::vector<Port*> find(Guid guid) const;

  /// Sentences about ports that were left out, or could not keep the topology's LIDs.
  std::vector<std::string> warnings() const;

 private:
  struct Lids {
    Lid base{};
    unsigned lmc = 0;

    unsigned end() const { return raw(base) + (1U << lmc); }
    bool is_valid() const;
    bool operator==(const Lids&) const = default;
  };

  /// What is remembered of an end port, even while it is away.
  struct Seat {
    Lids lids;
    Guid announced{};  // Zero while it is out of service.
    bool is_member = false;
  };

  static Lids lids_of(const Port& port) { return {port.lid(), port.info[PortInfo::lmc]}; }
  std::size_t index_of(const Port& port) const { return &port - network_.ports().data(); }
  void discover();
  void assign_lids();
  bool claim(Port& port, Lids lids);
  void assign_unused_lids(std::vector<Port*> waiting);
  void configure(Port& member);
  std::vector<Change> announce();

  hardware::Network& network_;
  Port& home_;
  std::vector<Seat> seats_;  // By position in the network's ports.
  std::vector<Port*> end_ports_;
  std::vector<Port*> members_;
  std::vector<Port*> by_lid_;
  std::vector<const Port*> renumbered_;
  mutable std::vector<std::pair<Guid, Port*>> by_guid_;  // Sorted. Made at the first look-up.
};

}  // namespace madloom::manager
