#include "madloom/fabric/transit.hpp"

#include <algorithm>

#include "madloom/engine/screening.hpp"
#include "madloom/hardware/firmware.hpp"
#include "madloom/hardware/forwarding.hpp"
#include "madloom/hardware/keys.hpp"

namespace madloom {
namespace {

using hardware::Loss;
using hardware::Packet;
using hardware::Port;

constexpr std::size_t max_packets_in_flight = 262'144;
// Long enough for the next packets to overtake, and well short of anyone's timeout.
constexpr std::chrono::duration<double, std::milli> longest_reordering(2);

bool address(Packet& packet, const Port& source, const Datagram& datagram) {
  const Address& to = datagram.peer;
  const unsigned path_bits = to.path_bits % (1U << source.info[PortInfo::lmc]);
  packet = {.slid = Lid{raw(source.lid()) | path_bits},
            .dlid = to.lid == opa_permissive_lid ? permissive_lid : to.lid,
            .source_qp = datagram.local_qp,
            .destination_qp = to.qpn,
            .qkey = to.qkey,
            .sl = static_cast<std::uint8_t>(to.sl % 16),
            .mad = std::move(packet.mad)};
  packet.mad.assign(datagram.bytes.begin(), datagram.bytes.end());
  if (packet.is_on_vl15()) return true;

  if (to.pkey_index >= source.pkey_capacity()) return false;
  packet.pkey = to.pkey_index < source.pkeys().size() ? source.pkeys()[to.pkey_index] : PKey{};
  if (!to.grh) return true;
  if (to.grh->gid_index >= hardware::guids_per_port) return false;
  packet.grh = {Gid::from(source.info[PortInfo::gid_prefix], source.guid_at(to.grh->gid_index)),
                to.grh->gid, to.grh->flow_label, to.grh->traffic_class, to.grh->hop_limit};
  return true;
}

// The control command `Error` can single out the requests for one attribute of one node.
double error_rate_for(const Port& port, const Packet& packet) {
  if (!port.extras) return 0;
  const std::uint16_t attribute = port.extras->error_attribute;
  const bool applies =
      attribute == 0 ? port.number == 0 : attribute == packet.header()[MadHeader::attribute_id];
  return applies ? port.extras->error_rate : 0;
}

}  // namespace

bool Transit::send(Port& source, const Datagram& datagram, PacketOrigin origin, TimePoint now) {
  if (!address(current_.packet, source, datagram)) return false;
  current_.port = &source;
  current_.origin = origin;
  current_.stage = Stage::launching;
  fly(current_, now);
  return true;
}

TimePoint Transit::next_deadline() const {
  if (!network_.raised_traps().empty()) return TimePoint::min();
  return std::min(timers_.next_deadline(), traps_.next_deadline());
}

void Transit::handle_timeout(TimePoint now) {
  while (const auto slot = timers_.pop_expired(now)) {
    std::swap(current_, flights_[*slot]);
    flights_.release(*slot);
    fly(current_, now);
  }
  for (const auto& raised : network_.raised_traps()) traps_.add(raised, now);
  network_.raised_traps().clear();
  while (Port* issuer = traps_.poll(now, current_.packet)) {
    if (issuer->node->silent || current_.packet.dlid == Lid{}) continue;
    current_.port = issuer;
    current_.origin = {};
    current_.stage = Stage::launching;
    fly(current_, now);
  }
}

// A request and its reply are one flight, which goes through its stages until one takes time.
void Transit::fly(Flight& flight, TimePoint now) {
  flight.wait = {};
  while (flight.stage != Stage::over) {
    if (flight.wait > Duration::zero()) return hold(flight, now + flight.wait);
    if (flight.stage == Stage::launching) {
      launch(flight, now);
    } else if (flight.stage == Stage::arriving) {
      arrive(flight, now);
    } else if (flight.stage == Stage::passing_up) {
      pass_up(flight);
    } else {
      serve(flight, now);
    }
  }
}

void Transit::launch(Flight& flight, TimePoint now) {
  ++stats_.packets;
  if (tap) tap(flight.packet, now);
  const hardware::Trip trip = hardware::carry(flight.packet, flight.port->end_port(), chance_);
  if (trip.loss) return lose(flight, *trip.loss);
  flight.port = trip.entry;
  flight.stage = Stage::arriving;
  flight.wait = trip.hops * options_.timing.hop;

  const bool is_local_loop = trip.hops == 0 && flight.packet.dlid == permissive_lid;
  if (is_local_loop) return;
  if (chance_.happens(faults.loss)) return lose(flight, Loss::injected);
  if (chance_.happens(faults.duplicate)) hold(flight, now + flight.wait);
  if (chance_.happens(faults.reorder)) {
    flight.wait += std::chrono::ceil<Duration>(chance_.fraction() * longest_reordering);
  }
}

void Transit::arrive(Flight& flight, TimePoint now) {
  Packet& packet = flight.packet;
  Port& port = flight.port->end_port();
  const hardware::Admission admission = hardware::admit(network_, port, packet);
  if (admission.loss) return lose(flight, *admission.loss);
  const BaseVersion version = newest_base_version(options_.link_layer);
  auto dropped = screen(packet.mad, packet.destination_qp, version);
  if (packet.is_on_vl15() != (packet.destination_qp == 0)) dropped = Drop::wrong_qp;
  if (dropped) {
    flight.stage = Stage::over;
    return stats_.at_ports_without_host.count(*dropped);
  }

  if (packet.is_on_vl15() && packet.header()[MadHeader::method] == Method::trap_repress &&
      packet.header()[MadHeader::base_version] == BaseVersion::infiniband) {
    flight.stage = Stage::over;
    if (check_m_key(network_, port, packet, now) != hardware::MKeyVerdict::refused) {
      traps_.repress(port, packet);
    }
    return;
  }
  // A reply leaves under the key by which its request was admitted.
  if (!packet.is_on_vl15()) packet.pkey = port.pkeys()[admission.sender.pkey_index];
  if (!is_response(packet.header())) {
    if (port.node->silent) return lose(flight, Loss::silent_node);
    if (chance_.happens(
            std::max(error_rate_for(*flight.port, packet), error_rate_for(port, packet)))) {
      return lose(flight, Loss::corrupted);
    }
  }
  if (hardware::firmware_serves(*port.node, packet)) return queue_for_firmware(flight, now);
  flight.stage = Stage::passing_up;
  flight.sender = admission.sender;
  if (!is_response(packet.header())) flight.wait = port.node->delay;
}

void Transit::queue_for_firmware(Flight& flight, TimePoint now) {
  const Timing& timing = options_.timing;
  hardware::Node& node = *flight.port->node;
  flight.stage = Stage::in_service;
  flight.wait = node.delay;
  if (timing.service == Duration::zero()) return;

  const bool is_smp = flight.packet.is_on_vl15();
  TimePoint& busy_until = is_smp ? node.sma_busy_until : node.gsa_busy_until;
  const TimePoint done = std::max(busy_until, now) + timing.service;
  if (done - now > (is_smp ? timing.sma_queue : timing.gsa_queue) * timing.service) {
    flight.port->counters.add(is_smp ? Counter::vl15_dropped : Counter::qp1_dropped);
    return lose(flight, Loss::queue_full);
  }
  busy_until = done;
  flight.wait += done - now;
}

void Transit::serve(Flight& flight, TimePoint now) {
  traffic.accrue(now);
  hardware::Request request{network_, *flight.port, flight.packet, now};
  const bool is_smp = flight.packet.is_on_vl15();
  if (before_port_info && is_smp && request.attribute() == PortInfo::id) {
    before_port_info(request.node());
  }
  if (!hardware::serve(request)) return lose(flight, is_smp ? Loss::m_key : Loss::cc_key);
  flight.packet.turn_round();
  launch(flight, now);
  if (const auto& change = request.link_change) {
    network_.set_physical_state(*change->port, change->state);
  }
}

void Transit::pass_up(Flight& flight) {
  Packet& packet = flight.packet;
  flight.stage = Stage::over;
  if (const Slot host = flight.port->end_port().host; host != no_slot) {
    return hosts_.receive(host, {flight.sender, packet.destination_qp, packet.mad});
  }
  stats_.at_ports_without_host.count(is_response(packet.header()) ? Drop::unmatched_response
                                                                  : Drop::unclaimed);
  if (!turn_into_unsupported_reply(packet.mad)) return;
  packet.turn_round();
  flight.stage = Stage::launching;
}

void Transit::hold(const Flight& flight, TimePoint until) {
  if (flights_.in_use() >= max_packets_in_flight) {
    ++stats_.losses[raw(Loss::queue_full)];
    return;
  }
  const Slot slot = flights_.acquire();
  flights_[slot] = flight;
  timers_.set(slot, until);
}

void Transit::lose(Flight& flight, Loss loss) {
  ++stats_.losses[raw(loss)];
  flight.stage = Stage::over;
  if (options_.fast_timeouts && flight.origin.host != no_slot) hosts_.report_loss(flight.origin);
}

}  // namespace madloom
