#include <algorithm>
#include <array>
#include <charconv>

#include "madloom/base/large_buffer.hpp"
#include "madloom/hardware/forwarding.hpp"
#include "madloom/manager/records.hpp"
#include "madloom/wire/path_records.hpp"
#include "madloom/wire/value_names.hpp"

namespace madloom::manager {
namespace {

using P = PathRecord;

/// The values that MTU, Rate or PacketLifeTime can have, from least to most.
class Scale {
 public:
  /// A value's name starts with its amount, as in "200Gb/s". The codes of rates are in no order.
  explicit Scale(const P::F<>& field) {
    for (unsigned code = 0; code < amounts_.size(); ++code) {
      const std::string_view name = value_name(field, code);
      std::from_chars(name.begin(), name.end(), amounts_[code]);
      if (!name.empty()) codes_.push_back(code);
    }
    std::ranges::sort(codes_, {}, [&](unsigned code) { return amounts_[code]; });
  }

  /// Zero for a code that means nothing.
  double amount(unsigned code) const { return amounts_[code]; }

  /// The most that a path with this limit offers, among the values that the selector allows.
  std::optional<unsigned> choose(double limit, Selector selector, unsigned wanted) const {
    const auto best = std::find_if(codes_.rbegin(), codes_.rend(), [&](unsigned code) {
      if (amount(code) > limit) return false;
      if (selector == Selector::greater_than) return amount(code) > amount(wanted);
      if (selector == Selector::less_than) return amount(code) < amount(wanted);
      return selector == Selector::best || code == wanted;
    });
    return best == codes_.rend() ? std::nullopt : std::optional(*best);
  }

 private:
  std::array<double, 64> amounts_{};
  std::vector<unsigned> codes_;
};

/// An end port, and those of its LIDs that the query allows.
struct End {
  explicit End(Port& member)
      : port(&member), first_lid(raw(member.lid())), lid_count(1U << member.info[PortInfo::lmc]) {}

  Port* port;
  unsigned first_lid;
  unsigned lid_count;
};

/// Makes the paths that the forwarding tables give and one query accepts.
class PathFinder {
 public:
  PathFinder(Search& search, const Query<P>& query) : search_(search), query_(query) {
    // Every path is in the default partition, and may use any SL.
    for (const auto& field : {P::sl, P::flow_label, P::traffic_class, P::qos_class}) {
      if (selects(field)) common_.set(field, query.record[field]);
    }
    if (selects(P::service_id)) common_.set(P::service_id, query.record[P::service_id]);
    common_.set(P::p_key, selects(P::p_key) ? query.record[P::p_key] : default_pkey)
        .set(P::reversible, true);
    for (const auto& field : {P::mtu_selector, P::rate_selector, P::packet_life_time_selector}) {
      common_.set(field, Selector::exactly);
    }
  }

  bool is_valid() const {
    const auto means_nothing = [&](const Scale& scale, const auto& selector, const auto& value) {
      return selector_of(selector, value) != Selector::best &&
             scale.amount(query_.record[value]) == 0;
    };
    return !means_nothing(mtus(), P::mtu_selector, P::mtu) &&
           !means_nothing(rates(), P::rate_selector, P::rate);
  }

  /// Adds the path of this rank between two ends, if it works. The first ones share no LID.
  void add(const End& source, const End& destination, unsigned rank) {
    if (!pkeys_match(common_[P::p_key], default_pkey)) return;
    if (selects(P::raw_traffic) && query_.record[P::raw_traffic]) return;
    const unsigned fewer = std::min(source.lid_count, destination.lid_count);
    const unsigned near = rank % fewer;
    const unsigned far = (near + rank / fewer) % std::max(source.lid_count, destination.lid_count);
    const bool source_has_fewer = source.lid_count == fewer;
    const Lid slid{source.first_lid + (source_has_fewer ? near : far)};
    const Lid dlid{destination.first_lid + (source_has_fewer ? far : near)};

    const hardware::Path path = hardware::trace(*source.port, dlid);
    if (path.loss) return;
    Limits limits;
    limits.pass(*source.port);
    limits.pass(*destination.port);
    for (const Port* exit : path.exits) limits.pass(*exit);
    const auto mtu = choose(mtus(), mtus().amount(limits.mtu), P::mtu_selector, P::mtu);
    const auto rate = choose_rate(limits.gigabits);
    const auto life_time = choose_life_time(path.exits.empty() ? 0 : subnet_timeout);
    if (!mtu || !rate || !life_time) return;
    search_.add(P(common_)
                    .set(P::sgid, gid_of(*source.port))
                    .set(P::dgid, gid_of(*destination.port))
                    .set(P::slid, slid)
                    .set(P::dlid, dlid)
                    .set(P::mtu, *mtu)
                    .set(P::rate, *rate)
                    .set(P::packet_life_time, *life_time)
                    .set(P::preference, rank < fewer ? 0 : 1)
                    .bytes);
  }

 private:
  struct Limits {
    unsigned mtu = PortInfo::mtu_cap.range.max();
    double gigabits = 1e9;

    void pass(const Port& port) {
      mtu = std::min(mtu, port.info[PortInfo::neighbor_mtu]);
      gigabits = std::min(gigabits, gigabits_per_second(port.active_rate()));
    }
  };

  static const Scale& mtus() {
    static const Scale scale(P::mtu);
    return scale;
  }
  static const Scale& rates() {
    static const Scale scale(P::rate);
    return scale;
  }

  bool selects(const FieldInfo& field) const {
    return (query_.component_mask & field.component_mask) != 0;
  }

  // A value counts only together with its selector.
  Selector selector_of(const P::F<Selector>& selector, const P::F<>& value) const {
    return selects(selector) && selects(value) ? query_.record[selector] : Selector::best;
  }

  std::optional<unsigned> choose(const Scale& scale, double limit, const P::F<Selector>& selector,
                                 const P::F<>& value) const {
    return scale.choose(limit, selector_of(selector, value), query_.record[value]);
  }

  // OpenSM lowers the MTU of a path to one that is asked for exactly, but not its rate.
  std::optional<unsigned> choose_rate(double limit) const {
    const auto rate = choose(rates(), limit, P::rate_selector, P::rate);
    const bool is_exact = selector_of(P::rate_selector, P::rate) == Selector::exactly;
    return is_exact && rate != rates().choose(limit, Selector::best, 0) ? std::nullopt : rate;
  }

  std::optional<unsigned> choose_life_time(unsigned most) const {
    const unsigned wanted = query_.record[P::packet_life_time];
    switch (selector_of(P::packet_life_time_selector, P::packet_life_time)) {
      case Selector::greater_than:
        return most > wanted ? std::optional(most) : std::nullopt;
      case Selector::less_than:
        return wanted > 0 ? std::optional(std::min(most, wanted - 1)) : std::nullopt;
      case Selector::exactly:
        return most >= wanted ? std::optional(wanted) : std::nullopt;
      default:
        return most;
    }
  }

  Search& search_;
  const Query<P>& query_;
  P common_;
};

/// Nothing if the GID and the LID are those of different ports.
std::optional<std::vector<End>> ends_named(const Search& search, const P::F<Gid>& gid,
                                           const P::F<Lid>& lid) {
  const View<P> query(search.query);
  std::vector<End> ends;
  if (!search.selects(gid) && !search.selects(lid)) {
    for (Port* member : search.subnet.members()) ends.emplace_back(*member);
    return ends;
  }
  const Subnet& subnet = search.subnet;
  Port* port = search.selects(gid) ? subnet.find(query[gid]) : subnet.find(query[lid]);
  if (port == nullptr) return ends;
  End& end = ends.emplace_back(*port);
  if (!search.selects(lid)) return ends;
  if (!port->has_lid(query[lid])) return std::nullopt;
  end.first_lid = raw(query[lid]);
  end.lid_count = 1;
  return ends;
}

std::uint64_t count_lids(const std::vector<End>& ends) {
  std::uint64_t count = 0;
  for (const End& end : ends) count += end.lid_count;
  return count;
}

Query<P> path_query_in(const Search& search) {
  using M = MultiPathRecord;
  const View<M> given(search.query);
  Query<P> query;
  const auto copy = [&](const auto& from, const auto& to) {
    if (search.selects(from)) query.where(to, given[from]);
  };
  copy(M::raw_traffic, P::raw_traffic);
  copy(M::flow_label, P::flow_label);
  copy(M::traffic_class, P::traffic_class);
  copy(M::p_key, P::p_key);
  copy(M::qos_class, P::qos_class);
  copy(M::sl, P::sl);
  copy(M::mtu_selector, P::mtu_selector);
  copy(M::mtu, P::mtu);
  copy(M::rate_selector, P::rate_selector);
  copy(M::rate, P::rate);
  copy(M::packet_life_time_selector, P::packet_life_time_selector);
  copy(M::packet_life_time, P::packet_life_time);
  if (search.selects(M::service_id_high) && search.selects(M::service_id_low)) {
    query.where(P::service_id,
                std::uint64_t{given[M::service_id_high]} << M::service_id_low.range.size |
                    given[M::service_id_low]);
  }
  return query;
}

}  // namespace

MadStatus find_paths(Search& search) {
  const Query<P> query{P::from(search.query), search.component_mask};
  PathFinder finder(search, query);
  const auto sources = ends_named(search, P::sgid, P::slid);
  const auto destinations = ends_named(search, P::dgid, P::dlid);
  if (!finder.is_valid() || !sources || !destinations) return sa_status::invalid_request;

  std::uint64_t per_pair = search.selects(P::numb_path) ? query.record[P::numb_path] : UINT16_MAX;
  if (search.wants_one) per_pair = 1;
  const std::uint64_t most = std::min(count_lids(*sources) * count_lids(*destinations),
                                      sources->size() * destinations->size() * per_pair);
  if (!fits_in_table(most, P::size_bytes)) {
    return search.wants_one ? sa_status::too_many_records : sa_status::no_resources;
  }
  if (most == 0) return MadStatus::ok;
  if (!search.wants_one) reserve_large(search.records, most * P::size_bytes);

  // A path that the query rejects costs as much as one that it takes, and all clients wait.
  std::uint64_t tried = 0;
  for (const End& source : *sources) {
    for (const End& destination : *destinations) {
      const std::size_t enough = search.count + per_pair;
      const unsigned ranks = source.lid_count * destination.lid_count;
      for (unsigned rank = 0; rank < ranks && search.count < enough; ++rank) {
        if (!fits_in_table(++tried, P::size_bytes)) return sa_status::no_resources;
        finder.add(source, destination, rank);
      }
      if (search.has_enough()) return MadStatus::ok;
    }
  }
  return MadStatus::ok;
}

MadStatus find_multi_paths(Search& search) {
  using M = MultiPathRecord;
  if (!search.selects(M::sgid_count) || !search.selects(M::dgid_count)) {
    return sa_status::insufficient_components;
  }
  const View<M> given(search.query);
  const std::size_t source_count = given[M::sgid_count];
  const std::size_t gid_count = source_count + given[M::dgid_count];
  const Query<P> query = path_query_in(search);
  PathFinder finder(search, query);
  if (search.query.size() < M::size_bytes + gid_count * sizeof(Gid) || !finder.is_valid()) {
    return sa_status::invalid_request;
  }
  std::vector<End> ends;
  for (std::size_t index = 0; index < gid_count; ++index) {
    Gid gid;
    std::copy_n(&search.query[M::size_bytes + index * sizeof(Gid)], sizeof(Gid), gid.bytes.begin());
    Port* port = search.subnet.find(gid);
    if (port == nullptr) return sa_status::invalid_gid;
    ends.emplace_back(*port);
  }

  // NumbPath counts all paths here, so each pair gets one before any gets a second.
  const std::size_t most =
      search.selects(M::numb_path) ? given[M::numb_path] : M::numb_path.range.max();
  for (unsigned rank = 0; rank < most; ++rank) {
    for (const End& source : std::span(ends).first(source_count)) {
      for (const End& destination : std::span(ends).subspan(source_count)) {
        if (search.count == most) return MadStatus::ok;
        if (rank < source.lid_count * destination.lid_count) finder.add(source, destination, rank);
      }
    }
  }
  return MadStatus::ok;
}

}  // namespace madloom::manager
