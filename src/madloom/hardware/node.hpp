#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "madloom/base/slot_pool.hpp"
#include "madloom/base/time.hpp"
#include "madloom/hardware/counters.hpp"
#include "madloom/topology/topology.hpp"
#include "madloom/wire/mad.hpp"
#include "madloom/wire/port_info.hpp"
#include "madloom/wire/table_attributes.hpp"

/// The nodes of a virtual fabric, and what their firmware does.
namespace madloom::hardware {

inline constexpr unsigned linear_table_entries = raw(first_multicast_lid);
inline constexpr unsigned multicast_table_entries = 1024;
inline constexpr unsigned guids_per_port = 32;
inline constexpr unsigned max_pkeys_per_port = 64;

struct Node;
struct Port;

/// State that most ports never need.
struct PortExtras {
  std::array<PKey, max_pkeys_per_port> pkeys{default_pkey};
  TimePoint m_key_lease_ends = never;
  Port* last_peer = nullptr;            ///< Where the cable led before it was pulled.
  std::optional<LinkRate> cable_limit;  ///< The most that a poor cable carries.
  double error_rate = 0;                ///< The share of arriving packets that are corrupt.
  std::uint16_t error_attribute = 0;    ///< If not zero, only those for this node and attribute.
};

struct Port {
  Node* node = nullptr;
  Port* peer = nullptr;  ///< The other end of the cable, whether or not the link is up.
  std::unique_ptr<PortExtras> extras;
  Slot host = no_slot;  ///< The software on this port, if it has ever had any.
  std::uint8_t number = 0;
  bool fdr10_supported = false;
  bool fdr10_enabled = false;
  bool fdr10_active = false;
  PortInfo info;
  CounterSet counters;

  PortExtras& own_extras();
  PortRef ref() const;
  PortState state() const { return info[PortInfo::port_state]; }
  Lid lid() const { return info[PortInfo::lid]; }
  bool has_lid(Lid lid) const {
    const unsigned lmc = info[PortInfo::lmc];
    return lid != Lid{} && raw(lid) >> lmc == raw(this->lid()) >> lmc;
  }
  Guid guid() const;
  /// The GUID at an index of the port's table, which the SM fills from 1 on.
  Guid guid_at(unsigned index) const;
  LinkRate active_rate() const;

  /// A switch's outer ports have no LID, keys or agents of their own: those are port 0's.
  bool is_end_port() const;
  Port& end_port();

  unsigned pkey_capacity() const;
  /// The table, without the unused entries at its end that were never written.
  std::span<const PKey> pkeys() const;
};

struct SwitchState {
  SwitchInfo info;
  std::vector<std::uint8_t> linear_table;  ///< By LID. Entries past its end have no route.

  unsigned port_for(Lid lid) const {
    const bool known = raw(lid) < linear_table.size() && lid <= info[SwitchInfo::linear_fdb_top];
    return known ? linear_table[raw(lid)] : LinearForwardingTable::no_route;
  }
};

/// Attributes that are only written and read back, stored once they have been written.
class StoredBlocks {
 public:
  struct Key {
    MgmtClass mgmt_class{};
    std::uint16_t attribute = 0;
    unsigned port = 0;
    unsigned block = 0;

    auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  template <class Attribute>
  Attribute load(Key key, const Attribute& initial = {}) const {
    key.attribute = Attribute::id;
    const auto found = blocks_.find(key);
    return found == blocks_.end() ? initial : Attribute::from(found->second);
  }

  template <class Attribute>
  void store(Key key, const Attribute& value) {
    key.attribute = Attribute::id;
    blocks_[key].assign(value.bytes.begin(), value.bytes.end());
  }

 private:
  std::map<Key, Buffer> blocks_;
};

struct Node {
  Port* first_port = nullptr;  ///< Port 0 on a switch, else port 1.
  std::unique_ptr<SwitchState> switching;
  std::vector<SlToVlTable> sl_to_vl;  ///< By input and output port. Empty until it is written.
  NodeIndex index = 0;
  unsigned port_count = 0;
  const Topology::Node* identity = nullptr;
  StoredBlocks stored;

  // The management processor.
  bool silent = false;
  Duration delay{};
  TimePoint sma_busy_until{};
  TimePoint gsa_busy_until{};
  TimePoint cc_key_lease_ends = never;

  bool is_switch() const { return switching != nullptr; }
  bool has_port(unsigned number) const {
    return number <= port_count && (number > 0 || is_switch());
  }
  Port& port(unsigned number) const { return first_port[is_switch() ? number : number - 1]; }
  std::span<Port> ports() const { return {first_port, port_count + (is_switch() ? 1 : 0)}; }

  /// An adapter has one table for each port, so its `input` is 0.
  SlToVlTable sl_to_vl_table(unsigned input, unsigned output) const;
  void set_sl_to_vl_table(unsigned input, unsigned output, const SlToVlTable& table);
};

inline PortRef Port::ref() const { return {node->index, number}; }
inline bool Port::is_end_port() const { return number == 0 || !node->is_switch(); }
inline Port& Port::end_port() { return node->is_switch() ? *node->first_port : *this; }

}  // namespace madloom::hardware
