#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/hardware/node.hpp"
#include "madloom/topology/node_directory.hpp"
#include "madloom/wire/notice.hpp"

namespace madloom::hardware {

/// All nodes and cables of a virtual fabric. Nodes and ports stay where they are while it lasts.
class Network {
 public:
  struct RaisedTrap {
    Port* issuer;
    Notice notice;
  };

  /// Powers everything on: the cabled ports come up in Init.
  explicit Network(Topology topology);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  /// Names and GUIDs as they are now, but cables and LIDs as they were loaded.
  const Topology& topology() const { return topology_; }
  std::span<Node> nodes() { return nodes_; }
  std::span<Port> ports() { return ports_; }
  Port& operator[](PortRef port) { return nodes_[port.node].port(port.number); }

  /// Looks up `NODE` or `NODE[PORT]`.
  Result<NodeName> find(std::string_view name) const;
  /// The end port of that name. No name means the port that the topology was captured from, or else
  /// its first node.
  Result<PortRef> find_end_port(std::string_view name);
  /// A switch's port 0, or an adapter's first cabled port.
  static PortRef default_end_port(const Node& node);

  /// Both ports must be free.
  void connect(Port& one, Port& other);
  void disconnect(Port& port);
  /// Takes the link down, and up again if both ends allow it.
  void retrain(Port& port);
  /// Disables or enables the port, and retrains its link.
  void set_physical_state(Port& port, PhysicalState state);
  /// Makes the cable a poor one. A link that is up stays up, at the lower rate.
  void limit_cable(Port& port, LinkRate limit);
  /// Pulls the cable and forgets everything that was written to the port.
  void reset(Port& port);

  void set_node_guid(Node& node, Guid guid);
  void set_port_guid(Port& port, Guid guid);
  void set_lid(Port& port, Lid lid, unsigned lmc);
  void set_is_sm(Port& port, bool is_sm);

  /// For a change that was written to a port directly.
  void note_change() { ++change_count_; }
  /// Grows with every change above: with everything that a subnet manager must react to.
  std::uint64_t change_count() const { return change_count_; }

  /// Fills in the notice's common fields, and queues it for whoever sends traps.
  void raise_trap(Port& issuer, NoticeType type, TrapNumber number, Bytes details);
  std::vector<RaisedTrap>& raised_traps() { return raised_traps_; }

 private:
  void take_down(Port& port);
  void bring_up(Port& port);
  void report_change(Port& port);

  Topology topology_;
  std::vector<Node> nodes_;
  std::vector<Port> ports_;
  mutable std::optional<NodeDirectory> directory_;  // Made when the first name is looked up.
  std::vector<RaisedTrap> raised_traps_;
  std::uint64_t change_count_ = 0;
};

/// `"ID"[PORT]`, safe to print.
std::string name_of(const Port& port);

}  // namespace madloom::hardware
