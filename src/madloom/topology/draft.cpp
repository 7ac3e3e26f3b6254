#include "madloom/topology/draft.hpp"

#include <algorithm>

#include "madloom/base/hash.hpp"
#include "madloom/topology/scanner.hpp"

namespace madloom {
namespace {

constexpr std::size_t max_warnings = 20;

std::string folded(std::string_view id) {
  std::string result(id);
  for (char& c : result) c = Scanner::is_letter(c) ? static_cast<char>(c | 0x20) : c;
  return result;
}

}  // namespace

std::uint32_t Draft::add_file(std::string_view name) {
  files_.push_back(printable(name));
  return static_cast<std::uint32_t>(files_.size() - 1);
}

std::string Draft::location(Place place) const {
  return place.line == 0 ? files_[place.file]
                         : fmt::format("{}:{}", files_[place.file], place.line);
}

void Draft::warn(Place place, std::string_view message) {
  if (++warning_count_ > max_warnings) return;
  topology_.warnings.push_back(fmt::format("{}: {}", location(place), message));
}

Result<NodeIndex> Draft::add_node(Topology::Node node, Place place) {
  if (node.id.empty()) return refuse(place, "the node's id is empty");
  if (node.guid == Guid{}) return refuse(place, "the GUID of {} is zero", quote(node.id));
  if (node.description.size() > max_description_bytes) {
    return refuse(place, "the description {} has {} bytes, and a node holds only {}",
                  quote(node.description), node.description.size(), max_description_bytes);
  }
  const auto index = static_cast<NodeIndex>(topology_.nodes.size());
  if (auto fits = check_lid_count(index + 1); !fits) {
    return refuse(place, "{}", fits.error().message);
  }
  const std::string_view id = keep(node.id);
  if (const auto [other, is_new] = by_id_.try_emplace(id, index); !is_new) {
    return refuse(place, "node {} is already defined at {}", quote(node.id),
                  location(sources_[other->second].place));
  }
  sources_.push_back({id, place, slots_.size()});
  slots_.resize(slots_.size() + node.ports.size());
  topology_.nodes.push_back(std::move(node));
  return index;
}

Result<void> Draft::add_end(const CableEnd& end) {
  if (auto exists = check_port_exists(end.port, end.place); !exists) return exists;
  if (const CableEnd* other = end_in(end.port)) {
    return refuse(end.place, "{} already has a cable, at {}", name_of(end.port),
                  location(other->place));
  }
  ends_.push_back(end);
  slots_[sources_[end.port.node].first_slot + end.port.number] =
      static_cast<std::uint32_t>(ends_.size());
  return {};
}

Result<void> Draft::add_end(CableEnd end, PortRef far) {
  end.peer_id = sources_[far.node].id;
  end.peer_port = far.number;
  return add_end(end);
}

Result<void> Draft::add_cable(const CableEnd& end, PortRef far, const RateOffer& far_offer) {
  if (auto added = add_end(end, far); !added) return added;
  return add_end({.port = far, .offer = far_offer, .place = end.place}, end.port);
}

std::optional<NodeIndex> Draft::find(std::string_view id) {
  if (const auto exact = by_id_.find(id); exact != by_id_.end()) return exact->second;
  for (; folded_count_ < topology_.nodes.size(); ++folded_count_) {
    const auto [entry, is_new] = by_folded_id_.try_emplace(
        folded(topology_.nodes[folded_count_].id), static_cast<NodeIndex>(folded_count_));
    if (!is_new) entry.value().reset();
  }
  const auto similar = by_folded_id_.find(folded(id));
  return similar == by_folded_id_.end() ? std::nullopt : similar->second;
}

void Draft::set_origin(Guid node, Guid port, Place place) { origin_ = {node, port, place}; }

const CableEnd* Draft::end_in(PortRef port) const {
  const std::uint32_t slot = slots_[sources_[port.node].first_slot + port.number];
  return slot == 0 ? nullptr : &ends_[slot - 1];
}

std::string Draft::name_of(PortRef port) const {
  return fmt::format("{}[{}]", quote(topology_.nodes[port.node].id), port.number);
}

Result<void> Draft::check_port_exists(PortRef port, Place place) const {
  const unsigned count = topology_.nodes[port.node].port_count();
  if (port.number >= 1 && port.number <= count) return {};
  return refuse(place, "there is no port {}: that node, defined at {}, has ports 1 to {}",
                name_of(port), location(sources_[port.node].place), count);
}

Result<void> Draft::find_peer(const CableEnd& end) {
  const auto node = find(end.peer_id);
  if (!node) {
    return refuse(end.place, "{} leads to {}, which is never defined; is the file cut short?",
                  name_of(end.port), quote(end.peer_id));
  }
  const PortRef peer{*node, end.peer_port};
  if (peer == end.port) return refuse(end.place, "{} is cabled to itself", name_of(peer));
  topology_[end.port].peer = peer;
  return check_port_exists(peer, end.place);
}

Result<void> Draft::join(const CableEnd& end) {
  const PortRef peer = *topology_[end.port].peer;
  const CableEnd* far = end_in(peer);
  if (far == nullptr) {
    return refuse(end.place,
                  "{} leads to {}, but that node, defined at {}, lists no cable there; is a line "
                  "missing, or the file cut short?",
                  name_of(end.port), name_of(peer), location(sources_[peer.node].place));
  }
  if (topology_[peer].peer != end.port) {
    return refuse(
        end.place, "the ends of a cable disagree: {} leads to {}, but at {} that leads to {}",
        name_of(end.port), name_of(peer), location(far->place), name_of(*topology_[peer].peer));
  }
  if (end.peer_guid != Guid{}) {
    Guid& guid =
        topology_[{peer.node, topology_.nodes[peer.node].is_switch() ? 0 : peer.number}].guid;
    if (guid != Guid{} && guid != end.peer_guid) {
      return refuse(end.place, "the ends of a cable disagree: {} has GUID {} here, but {} at {}",
                    name_of(peer), to_string(end.peer_guid), to_string(guid), location(far->place));
    }
    guid = end.peer_guid;
  }
  const auto rate = negotiate(end.offer, far->offer);
  if (!rate) {
    return refuse(end.place, "{} and {}, at {}, have no width or no speed in common",
                  name_of(end.port), name_of(peer), location(far->place));
  }
  topology_[end.port].rate = *rate;
  if (end.offer.stated && end.offer.stated != rate) {
    warn(end.place,
         fmt::format("{} is {} here, but its far end at {} is slower; the cable runs at {}",
                     name_of(end.port), to_string(*end.offer.stated), location(far->place),
                     to_string(*rate)));
  }
  return {};
}

// Nodes and ports are separate name spaces: many adapters give port 1 the node's own GUID.
Result<void> Draft::check_guids() const {
  tsl::robin_map<Guid, NodeIndex, MixingHash> nodes(2 * topology_.nodes.size());
  tsl::robin_map<Guid, PortRef, MixingHash> ports(2 * topology_.nodes.size());
  const auto place_of = [&](PortRef port) {
    const CableEnd* end = end_in(port);
    return end != nullptr ? end->place : sources_[port.node].place;
  };
  for (NodeIndex index = 0; index < topology_.nodes.size(); ++index) {
    const auto& node = topology_.nodes[index];
    if (const auto [other, is_new] = nodes.try_emplace(node.guid, index); !is_new) {
      return refuse(sources_[index].place, "duplicate GUID: {} has {}, and so has {} at {}",
                    quote(node.id), to_string(node.guid), quote(topology_.nodes[other->second].id),
                    location(sources_[other->second].place));
    }
    for (PortRef port{index, 0}; port.number <= node.port_count(); ++port.number) {
      const Guid guid = topology_[port].guid;
      if (guid == Guid{}) continue;
      if (const auto [other, is_new] = ports.try_emplace(guid, port); !is_new) {
        return refuse(place_of(port), "duplicate port GUID: {} has {}, and so has {} at {}",
                      name_of(port), to_string(guid), name_of(other->second),
                      location(place_of(other->second)));
      }
    }
  }
  return {};
}

Result<void> Draft::find_origin() {
  if (!origin_) return {};
  const auto node = std::ranges::find(topology_.nodes, origin_->node, &Topology::Node::guid);
  if (node == topology_.nodes.end()) {
    const std::string absence = fmt::format(
        "the file was captured from node {}, which it does not define", to_string(origin_->node));
    // With a cable in it, a file that was cut short has been refused already.
    if (ends_.empty()) return refuse(origin_->place, "{}; is it cut short?", absence);
    warn(origin_->place, absence);
    return {};
  }
  const auto& ports = node->ports;
  const auto port =
      std::ranges::find(ports.begin() + 1, ports.end(), origin_->port, &Topology::Port::guid);
  const unsigned number = port == ports.end() ? node->first_cabled_port().value_or(1)
                                              : static_cast<unsigned>(port - ports.begin());
  topology_.origin = {static_cast<NodeIndex>(node - topology_.nodes.begin()),
                      node->is_switch() ? 0 : number};
  return {};
}

Result<void> Draft::find_gaps() {
  if (gaps_.empty()) return {};
  tsl::robin_map<Guid, NodeIndex, MixingHash> by_guid;
  for (NodeIndex node = 0; node < topology_.nodes.size(); ++node) {
    by_guid[topology_.nodes[node].guid] = node;
  }
  for (const Gap& gap : gaps_) {
    Unreachable& entry = topology_.gaps.emplace_back();
    entry.reason = fmt::format("was not reached when {} was saved", location({gap.place.file, 0}));
    if (!gap.node) continue;
    const auto node = by_guid.find(*gap.node);
    if (node == by_guid.end() || gap.port > topology_.nodes[node->second].port_count()) {
      return refuse(gap.place, "port {} of {} is listed as unreachable, and there is no such port",
                    gap.port, to_string(*gap.node));
    }
    entry.behind = PortRef{node->second, gap.port};
  }
  warn({}, fmt::format("may be incomplete: its sweep left {} unreachable", gaps_.size()));
  return {};
}

Result<Topology> Draft::finish() && {
  if (topology_.nodes.empty()) {
    return refuse({},
                  "found no nodes; expected ibnetdiscover's output (not that of -l), an ibsim "
                  "netfile or madloom's JSON");
  }
  for (const auto step : {&Draft::find_peer, &Draft::join}) {
    for (const CableEnd& end : ends_) {
      if (auto done = (this->*step)(end); !done) return fail(done.error());
    }
  }
  if (auto fits = check_lid_count(lids_needed(topology_)); !fits) {
    return refuse({}, "{}", fits.error().message);
  }
  fill_in_ports(topology_);
  if (auto unique = check_guids(); !unique) return fail(unique.error());
  if (auto found = find_origin(); !found) return fail(found.error());
  if (auto found = find_gaps(); !found) return fail(found.error());
  if (warning_count_ > max_warnings) {
    topology_.warnings.push_back(
        fmt::format("{}: and {} more warnings", location({}), warning_count_ - max_warnings));
  }
  return std::move(topology_);
}

}  // namespace madloom
