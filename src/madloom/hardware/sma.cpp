#include "madloom/hardware/sma.hpp"

#include <algorithm>

#include "madloom/hardware/keys.hpp"
#include "madloom/hardware/sma_attributes.hpp"

namespace madloom::hardware {
namespace {

MadStatus serve_node_description(Request& request) {
  NodeDescription description;
  description.set(NodeDescription::text, request.node().identity->description);
  return request.answer_read_only(description);
}

MadStatus serve_node_info(Request& request) {
  return request.answer_read_only(node_info(request.entry));
}

MadStatus serve_led_info(Request& request) { return request.answer_stored<LedInfo>({}); }

MadStatus serve_switch_info(Request& request) {
  SwitchState& state = *request.node().switching;
  if (!request.is_set()) return request.answer(state.info);

  const auto wanted = request.given<SwitchInfo>();
  const unsigned top = raw(wanted[SwitchInfo::linear_fdb_top]);
  if (top >= linear_table_entries) {
    request.answer(state.info);
    return MadStatus::invalid_value;
  }
  copy_fields(state.info, wanted, SwitchInfo::linear_fdb_top, SwitchInfo::default_port,
              SwitchInfo::default_multicast_primary_port,
              SwitchInfo::default_multicast_not_primary_port, SwitchInfo::life_time_value,
              SwitchInfo::multicast_fdb_top);
  // Writing a one clears the bit.
  if (wanted[SwitchInfo::port_state_change]) state.info.set(SwitchInfo::port_state_change, false);
  // The tables are most of a fabric's memory, so they get the room that the SM announces and no
  // more.
  const unsigned block = LinearForwardingTable::ports.count;
  state.linear_table.reserve((top / block + 1) * block);
  return request.answer(state.info);
}

using Handler = MadStatus (*)(Request&);

Handler handler_for(const Node& node, std::uint16_t attribute) {
  const auto on_switch = [&](Handler handler) { return node.is_switch() ? handler : nullptr; };
  switch (attribute) {
    case NodeDescription::id:
      return serve_node_description;
    case NodeInfo::id:
      return serve_node_info;
    case SwitchInfo::id:
      return on_switch(serve_switch_info);
    case GuidInfo::id:
      return serve_guid_info;
    case PortInfo::id:
      return serve_port_info;
    case PKeyTable::id:
      return serve_pkey_table;
    case SlToVlTable::id:
      return serve_sl_to_vl_table;
    case VlArbitrationTable::id:
      return serve_vl_arbitration_table;
    case LinearForwardingTable::id:
      return on_switch(serve_linear_forwarding_table);
    case MulticastForwardingTable::id:
      return on_switch(serve_multicast_forwarding_table);
    case LedInfo::id:
      return serve_led_info;
    case PortInfoExtended::id:
      return serve_port_info_extended;
    case MlnxExtPortInfo::id:
      return serve_mlnx_ext_port_info;
    default:
      return nullptr;
  }
}

}  // namespace

bool sma_serves(const Node& node, std::uint16_t attribute) {
  return handler_for(node, attribute) != nullptr;
}

std::optional<MadStatus> serve_smp(Request& request) {
  const MKeyVerdict access =
      check_m_key(request.network, request.end_port(), request.packet, request.now);
  if (access == MKeyVerdict::refused) return std::nullopt;

  const MadStatus status = handler_for(request.node(), request.attribute())(request);
  if (access == MKeyVerdict::granted_without_key && request.attribute() == PortInfo::id) {
    Editor<PortInfo>(request.data()).set(PortInfo::m_key, 0);
  }
  return status;
}

NodeInfo node_info(const Port& entry) {
  const Node& node = *entry.node;
  const Topology::Node& identity = *node.identity;
  NodeInfo info;
  info.set(NodeInfo::base_version, raw(BaseVersion::infiniband))
      .set(NodeInfo::class_version, 1)
      .set(NodeInfo::node_type, identity.type)
      .set(NodeInfo::num_ports, node.port_count)
      .set(NodeInfo::system_image_guid, identity.system_image_guid)
      .set(NodeInfo::node_guid, identity.guid)
      .set(NodeInfo::port_guid, entry.guid())
      .set(NodeInfo::partition_cap, node.first_port->pkey_capacity())
      .set(NodeInfo::device_id, identity.device_id)
      .set(NodeInfo::local_port_num, entry.number)
      .set(NodeInfo::vendor_id, identity.vendor_id);
  return info;
}

PortInfo port_info(const Port& port, const Port& entry) {
  PortInfo info = port.info;
  return info.set(PortInfo::local_port_num, entry.number);
}

}  // namespace madloom::hardware
