#include "madloom/manager/subnet.hpp"

#include <algorithm>

#include "madloom/wire/smp.hpp"

namespace madloom::manager {
namespace {

constexpr unsigned lid_limit = raw(first_multicast_lid);
constexpr unsigned max_lmc = 7;

// These have no effect on a virtual link. They are OpenSM's defaults, which readers expect.
constexpr unsigned error_threshold = 8;
constexpr unsigned stall_count = 7;
constexpr unsigned switch_life_time = 18;
constexpr unsigned leaf_life_time = 16;

void activate(Port& port) {
  port.info.set(PortInfo::port_state, PortState::active)
      .set(PortInfo::local_phy_errors, error_threshold)
      .set(PortInfo::overrun_errors, error_threshold);
  if (port.is_end_port()) return;
  port.info.set(PortInfo::vl_stall_count, stall_count)
      .set(PortInfo::hoq_life, port.peer->node->is_switch() ? switch_life_time : leaf_life_time);
}

std::string some_names(const std::vector<const Port*>& ports) {
  constexpr std::size_t most = 8;
  std::string names;
  for (const Port* port : std::span(ports).first(std::min(most, ports.size()))) {
    names += (names.empty() ? "" : ", ") + name_of(*port);
  }
  return ports.size() > most ? fmt::format("{} and {} more", names, ports.size() - most) : names;
}

}  // namespace

bool Subnet::Lids::is_valid() const {
  return base != Lid{} && raw(base) % (1U << lmc) == 0 && end() <= lid_limit;
}

Subnet::Subnet(hardware::Network& network, Port& home)
    : network_(network), home_(home), seats_(network.ports().size()) {
  for (Port& port : network.ports()) {
    if (port.is_end_port()) end_ports_.push_back(&port);
  }
}

std::vector<Subnet::Change> Subnet::sweep() {
  discover();
  assign_lids();
  for (Port* member : members_) configure(*member);
  by_guid_.clear();
  return announce();
}

// As far as a directed route goes: only switches pass it on, and it has at most 63 hops.
void Subnet::discover() {
  for (const Port* member : members_) seats_[index_of(*member)].is_member = false;
  seats_[index_of(home_)].is_member = true;
  std::vector<Port*> frontier{&home_};
  for (unsigned hops = 1; hops <= max_hops; ++hops) {
    for (Port* from : std::exchange(frontier, {})) {
      for (Port& exit : ports_of(*from)) {
        if (exit.peer == nullptr || exit.state() == PortState::down) continue;
        Port& found = exit.peer->end_port();
        const bool is_new = !std::exchange(seats_[index_of(found)].is_member, true);
        if (is_new && found.node->is_switch()) frontier.push_back(&found);
      }
    }
  }
  members_.clear();
  for (Port* port : end_ports_) {
    if (seats_[index_of(*port)].is_member) members_.push_back(port);
  }
}

void Subnet::assign_lids() {
  const std::vector<Port*> before = std::exchange(by_lid_, {nullptr});
  const auto last_lids = [&](const Port* port) { return seats_[index_of(*port)].lids; };
  std::vector<Port*> waiting = members_;
  // First those that were in service and are unchanged, so that no other port can displace one.
  std::erase_if(waiting, [&](Port* port) {
    const Lids lids = lids_of(*port);
    const bool held_them = raw(lids.base) < before.size() && before[raw(lids.base)] == port;
    return held_them && lids == last_lids(port) && claim(*port, lids);
  });
  std::erase_if(waiting, [&](Port* port) { return claim(*port, lids_of(*port)); });
  for (const Port* port : waiting) {
    if (port->lid() != Lid{} && last_lids(port) == Lids{}) renumbered_.push_back(port);
  }
  std::erase_if(waiting, [&](Port* port) { return claim(*port, last_lids(port)); });
  if (!waiting.empty()) assign_unused_lids(std::move(waiting));
}

bool Subnet::claim(Port& port, Lids lids) {
  if (!lids.is_valid()) return false;
  for (unsigned lid = raw(lids.base); lid < lids.end(); ++lid) {
    if (find(Lid{lid}) != nullptr) return false;
  }
  if (by_lid_.size() < lids.end()) by_lid_.resize(lids.end());
  std::fill(by_lid_.begin() + raw(lids.base), by_lid_.begin() + lids.end(), &port);
  seats_[index_of(port)].lids = lids;
  return true;
}

void Subnet::assign_unused_lids(std::vector<Port*> waiting) {
  // The LIDs of absent ports are kept for their return, for as long as there are others.
  std::vector<bool> is_kept(lid_limit);
  for (Port* port : end_ports_) {
    if (contains(*port)) continue;
    for (const Lids lids : {seats_[index_of(*port)].lids, lids_of(*port)}) {
      if (!lids.is_valid()) continue;
      std::fill(is_kept.begin() + raw(lids.base), is_kept.begin() + lids.end(), true);
    }
  }
  const auto hand_out = [&](unsigned lmc, const auto& wants) {
    const unsigned count = 1U << lmc;
    unsigned next = count;
    std::erase_if(waiting, [&](Port* port) {
      if (!wants(*port)) return false;
      for (; next < lid_limit; next += count) {
        const auto first = is_kept.begin() + next;
        const bool is_spare = std::find(first, first + count, true) == first + count;
        if (is_spare && claim(*port, {Lid{next}, lmc})) return true;
      }
      return false;
    });
  };
  for (unsigned lmc = max_lmc; lmc > 0; --lmc) {
    hand_out(lmc, [&](const Port& port) { return port.info[PortInfo::lmc] == lmc; });
  }
  // One LID is better than none for a port that found no room for its LMC.
  const auto any = [](const Port&) { return true; };
  hand_out(0, any);
  is_kept.assign(lid_limit, false);
  hand_out(0, any);

  for (const Port* port : waiting) seats_[index_of(*port)].is_member = false;
  if (!waiting.empty()) std::erase_if(members_, [&](Port* port) { return !contains(*port); });
}

void Subnet::configure(Port& member) {
  const Lids lids = seats_[index_of(member)].lids;
  member.info.set(PortInfo::lid, lids.base)
      .set(PortInfo::lmc, lids.lmc)
      .set(PortInfo::master_sm_lid, seats_[index_of(home_)].lids.base)
      .set(PortInfo::subnet_timeout, subnet_timeout);
  for (Port& port : ports_of(member)) {
    if (port.state() != PortState::active && (port.number == 0 || leads_inside(port)))
      activate(port);
  }
  if (!member.node->is_switch()) return;
  member.node->switching->info.set(SwitchInfo::port_state_change, false)
      .set(SwitchInfo::life_time_value, switch_life_time);
}

std::vector<Subnet::Change> Subnet::announce() {
  std::vector<Change> changes;
  for (const Port* port : end_ports_) {
    Seat& seat = seats_[index_of(*port)];
    const Guid guid = seat.is_member ? port->guid() : Guid{};
    if (guid == seat.announced) continue;
    if (seat.announced != Guid{}) {
      changes.push_back({Gid::from(port->info[PortInfo::gid_prefix], seat.announced), false});
    }
    if (seat.is_member) changes.push_back({gid_of(*port), true});
    seat.announced = guid;
  }
  return changes;
}

Port* Subnet::find(const Gid& gid) const {
  for (Port* port : find(gid.guid())) {
    if (gid_of(*port) == gid) return port;
  }
  return nullptr;
}

std::vector<Port*> Subnet::find(Guid guid) const {
  if (by_guid_.empty()) {
    for (Port* member : members_) {
      const Guid node_guid = member->node->identity->guid;
      by_guid_.emplace_back(node_guid, member);
      if (member->guid() != node_guid) by_guid_.emplace_back(member->guid(), member);
    }
    std::sort(by_guid_.begin(), by_guid_.end());
  }
  std::vector<Port*> found;
  for (auto entry = std::ranges::lower_bound(by_guid_, guid, {}, &std::pair<Guid, Port*>::first);
       entry != by_guid_.end() && entry->first == guid; ++entry) {
    found.push_back(entry->second);
  }
  return found;
}

std::vector<std::string> Subnet::warnings() const {
  std::vector<const Port*> left_out;
  for (Port* port : end_ports_) {
    const bool stands_for_node = port->ref() == hardware::Network::default_end_port(*port->node);
    if (!contains(*port) && (port->peer != nullptr || stands_for_node)) left_out.push_back(port);
  }
  std::vector<std::string> warnings;
  if (!left_out.empty()) {
    warnings.push_back(fmt::format(
        "the subnet manager on {} cannot reach {}: no path of at most {} hops through switches "
        "leads there",
        name_of(home_), some_names(left_out), max_hops));
  }
  if (!renumbered_.empty()) {
    warnings.push_back(
        fmt::format("a LID that is taken, or does not fit its LMC, was replaced on {}",
                    some_names(renumbered_)));
  }
  return warnings;
}

}  // namespace madloom::manager
