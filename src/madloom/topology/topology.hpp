#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "madloom/wire/link_rate.hpp"
#include "madloom/wire/node_attributes.hpp"

namespace madloom {

/// A node's position in `Topology::nodes`.
using NodeIndex = std::uint32_t;

inline constexpr unsigned max_port_number = 254;

struct PortRef {
  NodeIndex node = 0;
  unsigned number = 0;

  bool operator==(const PortRef&) const = default;
};

/// Nodes and the cables between them. Both ends of a cable name each other and have one rate.
struct Topology {
  struct Port {
    Guid guid{};  ///< Every port of an adapter or router has one. On a switch, only port 0.
    Lid lid{};    ///< Zero if unknown. On a switch, only port 0 has one.
    std::uint8_t lmc = 0;
    LinkRate rate;
    std::optional<PortRef> peer;
  };

  struct Node {
    NodeType type = NodeType::adapter;
    std::string id;           ///< What the file calls it. Unique.
    std::string description;  ///< At most 64 bytes.
    Guid guid{};
    Guid system_image_guid{};
    std::uint32_t vendor_id = 0;
    std::uint16_t device_id = 0;
    bool enhanced_port0 = false;
    std::vector<Port> ports;  ///< By number. Only a switch uses port 0.

    bool is_switch() const { return type == NodeType::switch_node; }
    unsigned port_count() const { return static_cast<unsigned>(ports.size()) - 1; }
  };

  /// A `do` line of an ibsim netfile: a control command to run once the fabric stands.
  struct Command {
    std::string text;
    std::string location;  ///< "FILE:LINE"
  };

  std::vector<Node> nodes;
  std::optional<PortRef> origin;  ///< The port that the file was captured from.
  std::vector<Command> commands;

  Port& operator[](PortRef port) { return nodes[port.node].ports[port.number]; }
  const Port& operator[](PortRef port) const { return nodes[port.node].ports[port.number]; }
};

}  // namespace madloom
