#include <algorithm>

#include "madloom/hardware/sma_attributes.hpp"

namespace madloom::hardware {
namespace {

// An adapter's tables belong to the port of arrival, whatever the modifier says.
Port* port_of_table(const Request& request, unsigned number) {
  return request.node().is_switch() ? request.port_named(number) : &request.entry;
}

}  // namespace

MadStatus serve_guid_info(Request& request) {
  const unsigned block = request.modifier();
  if (block >= guids_per_port / GuidInfo::guids.count) return MadStatus::invalid_value;
  const Port& port = request.end_port();
  request.answer_stored<GuidInfo>({.port = port.number, .block = block});
  // The first GUID is the manufacturer's, and cannot be written.
  if (block == 0) Editor<GuidInfo>(request.data()).set(GuidInfo::guids, 0, port.guid());
  return MadStatus::ok;
}

MadStatus serve_pkey_table(Request& request) {
  Port* port = port_of_table(request, request.modifier() >> 16);
  const unsigned first = (request.modifier() & 0xFFFF) * PKeyTable::keys.count;
  if (port == nullptr || first >= port->pkey_capacity()) return MadStatus::invalid_value;
  const unsigned count = std::min(PKeyTable::keys.count, port->pkey_capacity() - first);
  const auto held = [&](unsigned index) {
    return first + index < port->pkeys().size() ? port->pkeys()[first + index] : PKey{};
  };

  const auto wanted = request.given<PKeyTable>();
  PKeyTable table;
  for (unsigned index = 0; index < count; ++index) {
    const PKey key = request.is_set() ? wanted.at(PKeyTable::keys, index) : held(index);
    if (key != held(index)) port->own_extras().pkeys[first + index] = key;
    table.set(PKeyTable::keys, index, key);
  }
  return request.answer(table);
}

MadStatus serve_sl_to_vl_table(Request& request) {
  Node& node = request.node();
  const std::uint32_t modifier = node.is_switch() ? request.modifier() : request.entry.number;
  const unsigned output = modifier & 0xFF;
  const unsigned input = modifier >> 8 & 0xFF;
  if (input > node.port_count || output > node.port_count) return MadStatus::invalid_value;
  if (!request.is_set()) return request.answer(node.sl_to_vl_table(input, output));

  // Optimised programming: two more bits mean "every output" and "every input".
  const bool every_output = (modifier >> 16 & 1) != 0;
  const bool every_input = (modifier >> 17 & 1) != 0;
  const auto table = request.given<SlToVlTable>();
  for (unsigned in = every_input ? 0 : input; in <= (every_input ? node.port_count : input); ++in) {
    for (unsigned out = every_output ? 0 : output; out <= (every_output ? node.port_count : output);
         ++out) {
      node.set_sl_to_vl_table(in, out, table);
    }
  }
  return request.answer(table);
}

MadStatus serve_vl_arbitration_table(Request& request) {
  constexpr unsigned low_priority = 1;
  constexpr unsigned high_priority = 3;
  const Port* port = port_of_table(request, request.modifier() & 0xFFFF);
  const unsigned block = request.modifier() >> 16;
  if (port == nullptr || (block != low_priority && block != high_priority)) {
    return MadStatus::invalid_value;
  }
  VlArbitrationTable initial;
  const unsigned entries = port->info[PortInfo::vl_arbitration_low_cap];
  for (unsigned vl = 0; vl < entries; ++vl) {
    initial.set(VlArbitrationTable::entries, vl, vl << 8 | (block == low_priority ? 1 : 0));
  }
  request.answer_stored({.port = port->number, .block = block}, initial);
  std::ranges::fill(
      request.data().subspan(VlArbitrationTable::entries.element(entries).first_byte()), 0);
  return MadStatus::ok;
}

MadStatus serve_linear_forwarding_table(Request& request) {
  constexpr std::size_t block_size = LinearForwardingTable::ports.count;
  if (request.modifier() >= linear_table_entries / block_size) return MadStatus::invalid_value;
  std::vector<std::uint8_t>& table = request.node().switching->linear_table;
  const std::size_t first = request.modifier() * block_size;
  if (request.is_set()) {
    table.resize(std::max(table.size(), first + block_size), LinearForwardingTable::no_route);
    std::ranges::copy(request.data(), table.data() + first);
    return MadStatus::ok;
  }
  std::ranges::fill(request.data(), LinearForwardingTable::no_route);
  if (first < table.size()) {
    std::copy_n(table.data() + first, std::min(block_size, table.size() - first),
                request.data().begin());
  }
  return MadStatus::ok;
}

MadStatus serve_multicast_forwarding_table(Request& request) {
  const unsigned block = request.modifier() & 0x1FF;
  const unsigned first_port = (request.modifier() >> 28) * 16;
  if (block >= multicast_table_entries / MulticastForwardingTable::port_masks.count ||
      first_port > request.node().port_count) {
    return MadStatus::invalid_value;
  }
  return request.answer_stored<MulticastForwardingTable>({.port = first_port, .block = block});
}

}  // namespace madloom::hardware
