#include "madloom/hardware/sma.hpp"
#include "madloom/hardware/sma_attributes.hpp"
#include "madloom/wire/port_rates.hpp"

namespace madloom::hardware {
namespace {

// The top bit of the modifier only says that the SM knows the extended speeds.
Port* addressed_port(const Request& request) {
  return request.port_named(request.modifier() & 0x7FFF'FFFF);
}

// Zero changes nothing, and all ones means all that is supported.
bool enable(PortInfo& info, const PortInfo& wanted, const PortInfo::F<>& enabled,
            const PortInfo::F<>& supported) {
  const unsigned value = wanted[enabled];
  if (value == 0) return true;
  if (value != enabled.range.max() && (value & info[supported]) == 0) return false;
  info.set(enabled, value & info[supported]);
  return true;
}

bool set_rates(PortInfo& info, const PortInfo& wanted) {
  using P = PortInfo;
  if (wanted[P::link_speed_ext_enabled] == extended_speeds_disabled) {
    info.set(P::link_speed_ext_enabled, extended_speeds_disabled);
  } else if (!enable(info, wanted, P::link_speed_ext_enabled, P::link_speed_ext_supported)) {
    return false;
  }
  return enable(info, wanted, P::link_width_enabled, P::link_width_supported) &&
         enable(info, wanted, P::link_speed_enabled, P::link_speed_supported) &&
         enable(info, wanted, P::link_speed_ext_enabled2, P::link_speed_ext_supported2);
}

bool set_up_to(PortInfo& info, const PortInfo& wanted, const PortInfo::F<>& field,
               const PortInfo::F<>& cap) {
  if (wanted[field] > info[cap]) return false;
  if (wanted[field] != 0) info.set(field, wanted[field]);
  return true;
}

bool set_link_settings(PortInfo& info, const PortInfo& wanted) {
  using P = PortInfo;
  const PhysicalState when_down = wanted[P::link_down_default_state];
  if (when_down > PhysicalState::polling) return false;
  if (when_down != PhysicalState::no_change) info.set(P::link_down_default_state, when_down);
  copy_fields(info, wanted, P::vl_high_limit, P::vl_stall_count, P::hoq_life, P::local_phy_errors,
              P::overrun_errors);
  return set_rates(info, wanted) && set_up_to(info, wanted, P::neighbor_mtu, P::mtu_cap) &&
         set_up_to(info, wanted, P::operational_vls, P::vl_cap);
}

bool set_end_port_settings(PortInfo& info, const PortInfo& wanted) {
  using P = PortInfo;
  if (wanted[P::lid] > max_unicast_lid || wanted[P::master_sm_lid] > max_unicast_lid) return false;
  copy_fields(info, wanted, P::m_key, P::gid_prefix, P::lid, P::master_sm_lid,
              P::m_key_lease_period, P::m_key_protect_bits, P::lmc, P::master_sm_sl,
              P::init_type_reply, P::subnet_timeout, P::multicast_p_key_trap_suppression_enabled);
  // A violation counter can only be cleared, so that writing back what was read loses no count.
  for (const auto& counter : {P::m_key_violations, P::p_key_violations, P::q_key_violations}) {
    if (wanted[counter] == 0) info.set(counter, 0);
  }
  return true;
}

// The SM may only arm a port in Init, activate an armed one, or take a port down.
bool set_state(PortInfo& info, PortState wanted) {
  using enum PortState;
  if (wanted == no_change || wanted == down) return true;
  const PortState state = info[PortInfo::port_state];
  if (!(wanted == armed && state == init) && !(wanted == active && state == armed)) return false;
  info.set(PortInfo::port_state, wanted);
  return true;
}

std::optional<PhysicalState> link_change(const Port& port, const PortInfo& wanted) {
  if (port.number == 0) return std::nullopt;
  if (wanted[PortInfo::physical_state] != PhysicalState::no_change) {
    return wanted[PortInfo::physical_state];
  }
  if (wanted[PortInfo::port_state] != PortState::down || port.state() == PortState::down) return {};
  return port.info[PortInfo::link_down_default_state];
}

// A Set takes effect whole or not at all.
bool set_port_info(Port& port, const PortInfo& wanted) {
  PortInfo info = port.info;
  const bool is_base_port0 = port.number == 0 && !port.node->identity->enhanced_port0;
  if (wanted[PortInfo::physical_state] > PhysicalState::disabled) return false;
  if (!is_base_port0 && !set_state(info, wanted[PortInfo::port_state])) return false;
  if (!is_base_port0 && !set_link_settings(info, wanted)) return false;
  if (port.is_end_port() && !set_end_port_settings(info, wanted)) return false;
  if (!port.is_end_port()) {
    copy_fields(info, wanted, PortInfo::partition_enforcement_inbound,
                PortInfo::partition_enforcement_outbound);
  }
  port.info = info;
  return true;
}

}  // namespace

MadStatus serve_port_info(Request& request) {
  Port* port = addressed_port(request);
  if (port == nullptr) return MadStatus::invalid_value;
  if (!request.is_set()) return request.answer(port_info(*port, request.entry));

  const auto wanted = request.given<PortInfo>();
  const auto lids = [&] { return std::pair(port->info[PortInfo::lid], port->info[PortInfo::lmc]); };
  const auto lids_before = lids();
  const bool accepted = set_port_info(*port, wanted);
  if (lids() != lids_before) request.network.note_change();
  PortInfo reply = port_info(*port, request.entry);
  if (const auto change = link_change(*port, wanted); accepted && change) {
    request.link_change = {port, *change};
    reply.set(PortInfo::port_state, PortState::down).set(PortInfo::physical_state, *change);
  }
  if (accepted && port->is_end_port()) copy_fields(reply, wanted, PortInfo::client_reregister);
  request.answer(reply);
  return accepted ? MadStatus::ok : MadStatus::invalid_value;
}

MadStatus serve_port_info_extended(Request& request) {
  if (addressed_port(request) == nullptr) return MadStatus::invalid_value;
  // Virtual links need no error correction, so no FEC mode is offered and none can be enabled.
  return request.answer(PortInfoExtended{});
}

MadStatus serve_mlnx_ext_port_info(Request& request) {
  using M = MlnxExtPortInfo;
  Port* port = addressed_port(request);
  if (port == nullptr) return MadStatus::invalid_value;
  if (request.is_set()) {
    port->fdr10_enabled =
        port->fdr10_supported && (request.given<M>()[M::link_speed_enabled] & 1) != 0;
  }
  M info;
  info.set(M::link_speed_supported, port->fdr10_supported)
      .set(M::link_speed_enabled, port->fdr10_enabled)
      .set(M::link_speed_active, port->fdr10_active);
  return request.answer(info);
}

}  // namespace madloom::hardware
