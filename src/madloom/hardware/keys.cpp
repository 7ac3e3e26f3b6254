#include "madloom/hardware/keys.hpp"

#include <algorithm>

#include "madloom/wire/smp.hpp"

namespace madloom::hardware {
namespace {

void count_violation(Port& port, const PortInfo::F<>& counter) {
  if (port.info[counter] < counter.range.max()) port.info.set(counter, port.info[counter] + 1);
}

// A port that is both a full and a limited member answers as a full one.
std::optional<unsigned> pkey_index(const Port& port, PKey pkey) {
  const auto table = port.pkeys();
  std::optional<unsigned> found;
  for (unsigned index = 0; index < table.size(); ++index) {
    if (!pkeys_match(table[index], pkey)) continue;
    if (table[index] == as_full_member(pkey)) return index;
    found = index;
  }
  return found;
}

std::optional<std::uint8_t> gid_index(const Port& port, const Gid& gid) {
  if (gid.prefix() != port.info[PortInfo::gid_prefix] && gid.prefix() != default_gid_prefix)
    return {};
  for (std::uint8_t index = 0; index < guids_per_port && gid.guid() != Guid{}; ++index) {
    if (port.guid_at(index) == gid.guid()) return index;
  }
  return std::nullopt;
}

void trap_bad_key(Network& network, Port& port, const Packet& packet, TrapNumber number,
                  std::uint32_t key) {
  BadKeyDetails details;
  details.set(BadKeyDetails::source_lid, packet.slid)
      .set(BadKeyDetails::destination_lid, packet.dlid)
      .set(BadKeyDetails::key, key)
      .set(BadKeyDetails::sl, packet.sl)
      .set(BadKeyDetails::source_qp, packet.source_qp)
      .set(BadKeyDetails::destination_qp, packet.destination_qp);
  if (packet.grh) {
    details.set(BadKeyDetails::source_gid, packet.grh->source)
        .set(BadKeyDetails::destination_gid, packet.grh->destination);
  }
  network.raise_trap(port, NoticeType::security, number, details.bytes);
}

void trap_bad_m_key(Network& network, Port& port, const Packet& packet) {
  const View<MadHeader> header = packet.header();
  const View<Smp> smp(packet.mad);
  BadMKeyDetails details;
  details.set(BadMKeyDetails::lid, packet.slid)
      .set(BadMKeyDetails::method, header[MadHeader::method])
      .set(BadMKeyDetails::attribute_id, header[MadHeader::attribute_id])
      .set(BadMKeyDetails::attribute_modifier, header[MadHeader::attribute_modifier])
      .set(BadMKeyDetails::m_key, smp[Smp::m_key]);
  if (header[MadHeader::mgmt_class] == MgmtClass::subnet_directed) {
    const unsigned hops = View<DirectedHeader>(packet.mad)[DirectedHeader::hop_count];
    const unsigned shown = std::min(hops + 1, BadMKeyDetails::dr_return_path.count);
    details.set(BadMKeyDetails::dr_notice, true)
        .set(BadMKeyDetails::dr_slid, smp[Smp::dr_slid])
        .set(BadMKeyDetails::dr_path_truncated, shown <= hops)
        .set(BadMKeyDetails::dr_hop_count, shown - 1);
    for (unsigned hop = 0; hop < shown; ++hop) {
      details.set(BadMKeyDetails::dr_return_path, hop, smp.at(Smp::return_path, hop));
    }
  }
  network.raise_trap(port, NoticeType::security, TrapNumber::bad_m_key, details.bytes);
}

}  // namespace

bool lets_in(const Port& port, PKey pkey) {
  // A limited member may not pose as a full one.
  return std::ranges::any_of(port.pkeys(), [&](PKey held) {
    return (held == pkey || held == as_full_member(pkey)) &&
           pkeys_match(held, as_full_member(pkey));
  });
}

bool lets_out(const Port& port, PKey pkey) {
  // Whether two limited members may talk is for the end port to say, and to trap.
  return pkey_index(port, as_full_member(pkey)).has_value();
}

Admission admit(Network& network, Port& port, const Packet& packet) {
  Address sender{.lid = packet.slid, .qpn = packet.source_qp, .qkey = packet.qkey, .sl = packet.sl};
  if (packet.dlid != permissive_lid) {
    sender.path_bits =
        static_cast<std::uint8_t>(raw(packet.dlid) % (1U << port.info[PortInfo::lmc]));
  }
  if (packet.is_on_vl15()) return {sender};
  if (port.state() < PortState::armed) return {sender, Loss::port_not_active};

  if (packet.grh) {
    const auto index = gid_index(port, packet.grh->destination);
    if (!index) return {sender, Loss::wrong_gid};
    sender.grh = GlobalRoute{packet.grh->source, *index, packet.grh->hop_limit,
                             packet.grh->traffic_class, packet.grh->flow_label};
  }
  const auto index = pkey_index(port, packet.pkey);
  if (!index) {
    count_violation(port, PortInfo::p_key_violations);
    trap_bad_key(network, port, packet, TrapNumber::bad_p_key, raw(packet.pkey));
    return {sender, Loss::p_key};
  }
  sender.pkey_index = static_cast<std::uint16_t>(*index);
  if (packet.destination_qp == 1 && packet.qkey != qp1_qkey) {
    count_violation(port, PortInfo::q_key_violations);
    trap_bad_key(network, port, packet, TrapNumber::bad_q_key, packet.qkey);
    return {sender, Loss::q_key};
  }
  return {sender};
}

MKeyVerdict check_m_key(Network& network, Port& port, const Packet& smp, TimePoint now) {
  const std::uint64_t key = port.info[PortInfo::m_key];
  if (key == 0) return MKeyVerdict::granted;

  // If the key's owner does not speak up within the lease, anyone may read the key and take over.
  TimePoint& lease_ends = port.own_extras().m_key_lease_ends;
  if (lease_ends <= now) {
    port.info.set(PortInfo::m_key_protect_bits, 0);
    lease_ends = never;
  }
  if (View<Smp>(smp.mad)[Smp::m_key] == key) {
    lease_ends = never;
    return MKeyVerdict::granted;
  }
  const unsigned protection = port.info[PortInfo::m_key_protect_bits];
  if (smp.header()[MadHeader::method] == Method::get && protection < 2) {
    return protection == 0 ? MKeyVerdict::granted : MKeyVerdict::granted_without_key;
  }

  const std::chrono::seconds lease(port.info[PortInfo::m_key_lease_period]);
  if (lease_ends == never && lease.count() != 0) lease_ends = now + lease;
  count_violation(port, PortInfo::m_key_violations);
  // A trap about a refused TrapRepress would draw another, for ever.
  if (smp.header()[MadHeader::method] != Method::trap_repress) trap_bad_m_key(network, port, smp);
  return MKeyVerdict::refused;
}

}  // namespace madloom::hardware
