#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/wire/link_rate.hpp"
#include "madloom/wire/node_attributes.hpp"

namespace madloom {

/// A node's position in `Topology::nodes`.
using NodeIndex = std::uint32_t;

inline constexpr unsigned max_port_number = 254;
inline constexpr std::size_t max_description_bytes = 64;

/// A port of one `Topology`. It means nothing in another.
struct PortRef {
  NodeIndex node = 0;
  unsigned number = 0;

  bool operator==(const PortRef&) const = default;
};

/// A request of a sweep that got no answer.
struct Unreachable {
  std::optional<PortRef> behind;    ///< The last port on the way. None if the local node failed.
  std::vector<std::uint8_t> route;  ///< The port out of each hop, without the leading 0.
  std::string request;              ///< "Get(NodeInfo)"
  std::string reason;               ///< "no reply after 3 tries"
  std::optional<PortRef> twin;      ///< The known port that the reply claimed to come from.
};

/// Nodes and the cables between them. Both ends of a cable name each other and have one rate.
struct Topology {
  struct Port {
    Guid guid{};  ///< Every port of an adapter or router has one. On a switch, only port 0.
    Lid lid{};    ///< Zero if unknown. On a switch, only port 0 has one.
    std::uint8_t lmc = 0;
    LinkRate rate;
    std::optional<PortRef> peer;

    bool operator==(const Port&) const = default;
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
    std::optional<unsigned> first_cabled_port() const;

    bool operator==(const Node&) const = default;
  };

  /// A `do` line of an ibsim netfile: a control command to run once the fabric stands.
  struct Command {
    std::string text;
    std::string location;  ///< "FILE:LINE"
  };

  std::vector<Node> nodes;
  std::optional<PortRef> origin;  ///< The port that the file was captured from.
  std::vector<Command> commands;
  /// Where the sweep that wrote the file could not see. With any, the topology may be partial.
  std::vector<Unreachable> gaps;
  /// What the reader had to settle by itself, each as "FILE:LINE: ...". Show these to the user.
  std::vector<std::string> warnings;

  Port& operator[](PortRef port) { return nodes[port.node].ports[port.number]; }
  const Port& operator[](PortRef port) const { return nodes[port.node].ports[port.number]; }
};

struct Cable {
  PortRef near;  ///< The end that comes first in the topology.
  PortRef far;
};

/// Each once, in order.
std::vector<Cable> cables_of(const Topology& topology);

/// The id that ibnetdiscover gives a node: "S-0002c90300001234".
std::string standard_id(NodeType type, Guid guid);

/// The GUID in such an id, in any letter case.
std::optional<Guid> guid_in_id(std::string_view id);

/// Fills in what neither a file nor a sweep tells. A port that lacks a GUID gets its node's plus
/// its number or, if that is taken, an unused one. An uncabled port gets the rate of its node's
/// fastest cable.
void fill_in_ports(Topology& topology);

/// One for each switch, and one for each cabled port of the other nodes.
std::size_t lids_needed(const Topology& topology);

/// Fails if one subnet does not have that many unicast LIDs.
Result<void> check_lid_count(std::uint64_t count);

}  // namespace madloom
