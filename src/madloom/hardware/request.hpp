#pragma once

#include <optional>

#include "madloom/hardware/network.hpp"
#include "madloom/hardware/packet.hpp"

namespace madloom::hardware {

/// A Get or a Set that one of a node's own agents is serving. The answer overwrites the request.
struct Request {
  Network& network;
  Port& entry;  ///< The physical port by which it came.
  Packet& packet;
  TimePoint now;

  /// A link change that must wait until the reply has left, as it may take the reply's own link.
  struct LinkChange {
    Port* port;
    PhysicalState state;
  };
  std::optional<LinkChange> link_change;

  Node& node() const { return *entry.node; }
  Port& end_port() const { return entry.end_port(); }
  bool is_set() const { return packet.header()[MadHeader::method] == Method::set; }
  std::uint16_t attribute() const { return packet.header()[MadHeader::attribute_id]; }
  std::uint32_t modifier() const { return packet.header()[MadHeader::attribute_modifier]; }
  MutableBytes data() const {
    const MutableBytes rest = MutableBytes(packet.mad).subspan(data_offset(packet.header()));
    return packet.is_on_vl15() ? rest.first(64) : rest;
  }

  /// The port that a port number in the request means. On an adapter, 0 is the port of arrival.
  Port* port_named(unsigned number) const {
    if (number == 0 && !node().is_switch()) return &entry;
    return node().has_port(number) ? &node().port(number) : nullptr;
  }

  template <class Attribute>
  Attribute given() const {
    return Attribute::from(data());
  }

  template <class Attribute>
  MadStatus answer(const Attribute& value) const {
    const MutableBytes target = data();
    std::fill(std::ranges::copy(value.bytes, target.begin()).out, target.end(), 0);
    return MadStatus::ok;
  }

  template <class Attribute>
  MadStatus answer_read_only(const Attribute& value) const {
    return is_set() ? MadStatus::unsupported_attribute : answer(value);
  }

  /// Serves an attribute that is only kept and read back.
  template <class Attribute>
  MadStatus answer_stored(StoredBlocks::Key key, const Attribute& initial = {}) const {
    if (is_set()) node().stored.store(key, given<Attribute>());
    return answer(node().stored.load(key, initial));
  }
};

/// Copies the named fields from one attribute to another.
template <class Attribute, class... Fields>
void copy_fields(Attribute& target, const Attribute& source, const Fields&... fields) {
  (target.set(fields, source[fields]), ...);
}

}  // namespace madloom::hardware
