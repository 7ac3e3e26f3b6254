#include "madloom/hardware/forwarding.hpp"

#include "madloom/hardware/keys.hpp"

namespace madloom::hardware {
namespace {

// Twice the depth that an SM can reach, and more: any longer path is a loop.
constexpr unsigned lifetime_hops = 4 * max_hops;
constexpr unsigned management_vl = 15;

/// What one node does with a LID-routed packet. With neither member set, the packet has arrived.
struct Turn {
  Port* exit = nullptr;
  std::optional<Loss> loss;
};

Turn turn_at(Port& entry, Lid dlid, bool starts_here) {
  Port& own = entry.end_port();
  if (starts_here && own.has_lid(dlid)) return {};
  const Node& node = *entry.node;
  if (!node.is_switch() && starts_here) return {&entry};

  const unsigned number = node.is_switch() ? node.switching->port_for(dlid) : 0;
  if (number == 0) return own.has_lid(dlid) ? Turn{} : Turn{nullptr, Loss::wrong_lid};
  if (number > node.port_count) return {nullptr, Loss::no_route};
  if (number == entry.number && !starts_here) return {nullptr, Loss::forwarding_loop};
  return {&node.port(number)};
}

std::optional<Loss> check_data_link(const Port& exit) {
  if (exit.state() == PortState::down) return Loss::link_down;
  const bool carries_data =
      exit.state() == PortState::active && exit.peer->state() >= PortState::armed;
  return carries_data ? std::nullopt : std::optional(Loss::port_not_active);
}

class Journey {
 public:
  Journey(Packet& packet, Port& source, Chance& chance)
      : packet_(packet),
        chance_(chance),
        traffic_{packet.size_words(), 1, packet.sl},
        trip_{&source} {}

  Trip by_lid() {
    route_by_lid();
    return trip_;
  }

  Trip directed() {
    smi::Verdict verdict = smi::on_send(packet_.mad, station_at(here()));
    while (follow(verdict)) verdict = smi::on_receive(packet_.mad, station_at(here()));
    return trip_;
  }

 private:
  Port& here() const { return *trip_.entry; }

  bool lose(Loss loss) {
    trip_.loss = loss;
    return false;
  }

  bool lose(Loss loss, Port& port, Counter total, std::optional<Counter> detail = {}) {
    port.counters.add(total);
    if (detail) port.counters.add(*detail);
    return lose(loss);
  }

  // True if the packet has reached a node that must now look at its route.
  bool follow(smi::Verdict verdict) {
    switch (verdict.action) {
      case smi::Action::discard:
        return lose(Loss::bad_directed_route);
      case smi::Action::local:
        // The local loop.
        if (trip_.hops == 0 && packet_.dlid == permissive_lid) packet_.slid = permissive_lid;
        return false;
      case smi::Action::transmit:
        packet_.slid = packet_.dlid = permissive_lid;
        return cross(here().node->port(verdict.port));
      case smi::Action::lid_route:
        packet_.slid = here().end_port().lid();
        packet_.dlid = verdict.dlid;
        return route_by_lid();
      case smi::Action::as_addressed:
        return route_by_lid();
    }
    return false;
  }

  bool route_by_lid() {
    using enum Counter;
    for (bool starts_here = true;; starts_here = false) {
      const Turn turn = turn_at(here(), packet_.dlid, starts_here);
      if (turn.loss && !here().node->is_switch()) return lose(*turn.loss);
      if (turn.loss) {
        return lose(*turn.loss, here(), rcv_switch_relay_errors,
                    turn.loss == Loss::forwarding_loop ? looping_errors : dlid_mapping_errors);
      }
      if (turn.exit == nullptr) return true;
      if (trip_.hops >= lifetime_hops) {
        return lose(Loss::forwarding_loop, *turn.exit, xmit_discards, lifetime_discards);
      }
      if (!cross(*turn.exit)) return false;
    }
  }

  bool cross(Port& exit) {
    using enum Counter;
    if (exit.state() == PortState::down) {
      return lose(Loss::link_down, exit, xmit_discards, inactive_discards);
    }
    if (!packet_.is_on_vl15() && !admit_data(exit)) return false;
    Port& entry = *exit.peer;
    exit.counters.count_transmitted(traffic_);
    trip_.entry = &entry;
    ++trip_.hops;
    if (entry.extras && entry.extras->error_attribute == 0 &&
        chance_.happens(entry.extras->error_rate)) {
      return lose(Loss::corrupted, entry, rcv_errors, local_physical_errors);
    }
    entry.counters.count_received(traffic_);
    return true;
  }

  bool admit_data(Port& exit) {
    using enum Counter;
    if (const auto loss = check_data_link(exit)) {
      return lose(*loss, exit, xmit_discards, inactive_discards);
    }
    const Node& node = *exit.node;
    if (!node.sl_to_vl.empty()) {
      const SlToVlTable table =
          node.sl_to_vl_table(node.is_switch() ? here().number : 0, exit.number);
      if (table.at(SlToVlTable::lanes, packet_.sl) == management_vl) {
        return node.is_switch()
                   ? lose(Loss::vl_mapping, here(), rcv_switch_relay_errors, vl_mapping_errors)
                   : lose(Loss::vl_mapping, exit, xmit_discards);
      }
    }
    if (exit.info[PortInfo::partition_enforcement_outbound] && !lets_out(exit, packet_.pkey)) {
      return lose(Loss::p_key, exit, xmit_constraint_errors);
    }
    Port& entry = *exit.peer;
    if (entry.info[PortInfo::partition_enforcement_inbound] && !lets_in(entry, packet_.pkey)) {
      return lose(Loss::p_key, entry, rcv_constraint_errors);
    }
    return true;
  }

  Packet& packet_;
  Chance& chance_;
  CounterSet::Traffic traffic_;
  Trip trip_;
};

}  // namespace

Trip carry(Packet& packet, Port& source, Chance& chance) {
  if (!packet.is_on_vl15() && source.state() != PortState::active) {
    return {&source, 0, Loss::port_not_active};
  }
  Journey journey(packet, source, chance);
  const bool is_directed = packet.header()[MadHeader::mgmt_class] == MgmtClass::subnet_directed;
  return is_directed ? journey.directed() : journey.by_lid();
}

Path trace(Port& source, Lid dlid) {
  Path path;
  for (Port* entry = &source; path.exits.size() < lifetime_hops; entry = path.exits.back()->peer) {
    const Turn turn = turn_at(*entry, dlid, path.exits.empty());
    path.loss = turn.exit == nullptr ? turn.loss : check_data_link(*turn.exit);
    if (turn.exit == nullptr || path.loss) return path;
    path.exits.push_back(turn.exit);
  }
  path.loss = Loss::forwarding_loop;
  return path;
}

}  // namespace madloom::hardware
