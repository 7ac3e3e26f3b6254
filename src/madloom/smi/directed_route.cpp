#include "madloom/smi/directed_route.hpp"

namespace madloom::smi {
namespace {

constexpr Verdict discard{Action::discard};
constexpr Verdict local{Action::local};

/// The routing fields of an SMP in the layout `L`.
template <class L>
class Route {
 public:
  explicit Route(MutableBytes smp) : header_(smp), fields_(smp) {}

  bool returning() const { return header_[DirectedHeader::returning]; }
  unsigned pointer() const { return header_[DirectedHeader::hop_pointer]; }
  unsigned count() const { return header_[DirectedHeader::hop_count]; }
  void move_to(unsigned hop) { header_.set(DirectedHeader::hop_pointer, hop); }

  unsigned outbound_port(unsigned hop) const { return fields_.at(L::initial_path, hop); }
  unsigned return_port(unsigned hop) const { return fields_.at(L::return_path, hop); }
  void record_arrival(unsigned port) { fields_.set(L::return_path, pointer(), port); }

  /// The LID-routed part that the packet travels before the directed part, or after it.
  std::optional<Lid> lid_behind() const { return routed(returning() ? L::dr_dlid : L::dr_slid); }
  std::optional<Lid> lid_ahead() const { return routed(returning() ? L::dr_slid : L::dr_dlid); }

 private:
  std::optional<Lid> routed(const Field<L, Lid>& field) const {
    const Lid lid = fields_[field];
    return raw(lid) == field.range.max() ? std::nullopt : std::optional(lid);
  }

  Editor<DirectedHeader> header_;
  Editor<L> fields_;
};

Verdict leave_by(unsigned port, Station station) {
  const bool usable =
      station.is_switch ? port >= 1 && port <= station.port_count : port == station.port;
  return usable ? Verdict{Action::transmit, static_cast<std::uint8_t>(port)} : discard;
}

Verdict end_directed_part(std::optional<Lid> onward, Station station) {
  if (!onward) return local;
  return station.is_switch ? Verdict{Action::lid_route, 0, *onward} : discard;
}

template <class L>
Verdict step_outbound(Route<L>& route, Station station) {
  const unsigned hop = route.pointer();
  // C14-9:4: past the end, so the SMP has arrived.
  if (hop == route.count() + 1) return local;
  if (hop > route.count()) return discard;
  route.move_to(hop + 1);
  // C14-9:3: the end of the directed part.
  if (hop == route.count()) return end_directed_part(route.lid_ahead(), station);
  // C14-9:2: only a switch may pass an SMP on.
  if (hop > 0 && !station.is_switch) return discard;
  // C14-9:1 and 2: out of the port that the path names.
  return leave_by(route.outbound_port(hop + 1), station);
}

template <class L>
Verdict step_returning(Route<L>& route, Station station) {
  const unsigned hop = route.pointer();
  // C14-13:4: back at the requester.
  if (hop == 0) return local;
  if (hop > route.count() + 1) return discard;
  route.move_to(hop - 1);
  // C14-13:3: the end of the directed part.
  if (hop == 1) return end_directed_part(route.lid_ahead(), station);
  // C14-13:2: only a switch may pass an SMP on.
  if (hop <= route.count() && !station.is_switch) return discard;
  // C14-13:1 and 2: out of the port by which the request came.
  return leave_by(route.return_port(hop - 1), station);
}

template <class L>
Verdict step(Route<L>& route, Station station) {
  return route.returning() ? step_returning(route, station) : step_outbound(route, station);
}

template <class L>
Verdict send(Route<L> route, Station station) {
  if (route.count() > max_hops) return discard;
  if (route.lid_behind()) return {Action::as_addressed};
  return step(route, station);
}

template <class L>
Verdict receive(Route<L> route, Station station) {
  if (route.count() > max_hops) return discard;
  const unsigned hop = route.pointer();
  const unsigned start = route.returning() ? route.count() + 1 : 0;
  // An SMP can arrive with its directed part still ahead only by LID, at the switch that starts it.
  if (route.count() > 0 && hop == start && !(station.is_switch && route.lid_behind())) {
    return discard;
  }
  if (!route.returning() && hop >= 1 && hop <= route.count()) route.record_arrival(station.port);
  return step(route, station);
}

template <class Rule>
Verdict in_its_layout(MutableBytes smp, Rule rule) {
  if (smp.size() < OpaDirectedSmp::size_bytes) return discard;
  if (has_opa_layout(View<MadHeader>(smp))) return rule(Route<OpaDirectedSmp>(smp));
  return smp.size() < Smp::size_bytes ? discard : rule(Route<Smp>(smp));
}

}  // namespace

Verdict on_send(MutableBytes smp, Station station) {
  return in_its_layout(smp, [&](auto route) { return send(route, station); });
}

Verdict on_receive(MutableBytes smp, Station station) {
  return in_its_layout(smp, [&](auto route) { return receive(route, station); });
}

Result<void> check_route(Bytes mad, Station station) {
  if (View<MadHeader>(mad)[MadHeader::mgmt_class] != MgmtClass::subnet_directed) return {};
  Smp copy;
  std::copy_n(mad.begin(), std::min(mad.size(), copy.bytes.size()), copy.bytes.begin());
  if (on_send(copy.bytes, station) != discard) return {};
  return fail(std::errc::invalid_argument, "the directed route does not lead from port {}",
              station.port);
}

}  // namespace madloom::smi
