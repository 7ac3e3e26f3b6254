#include "madloom/hardware/node.hpp"

#include "madloom/wire/port_rates.hpp"

namespace madloom::hardware {
namespace {

constexpr unsigned data_vls = 8;

SlToVlTable default_sl_to_vl() {
  SlToVlTable table;
  for (unsigned sl = 0; sl < SlToVlTable::lanes.count; ++sl) {
    table.set(SlToVlTable::lanes, sl, sl % data_vls);
  }
  return table;
}

}  // namespace

PortExtras& Port::own_extras() {
  if (!extras) extras = std::make_unique<PortExtras>();
  return *extras;
}

Guid Port::guid() const { return node->identity->ports[node->is_switch() ? 0 : number].guid; }

Guid Port::guid_at(unsigned index) const {
  if (index == 0) return guid();
  const unsigned per_block = GuidInfo::guids.count;
  return node->stored.load<GuidInfo>({.port = number, .block = index / per_block})
      .at(GuidInfo::guids, index % per_block);
}

LinkRate Port::active_rate() const {
  SpeedBits speeds = active_speeds(info);
  speeds.fdr10 = fdr10_active ? 1 : 0;
  return {widest_of(info[PortInfo::link_width_active]).value_or(LinkWidth::x1),
          fastest_of(speeds).value_or(LinkSpeed::sdr)};
}

unsigned Port::pkey_capacity() const {
  if (!node->is_switch()) return max_pkeys_per_port;
  return number == 0 ? 8 : node->switching->info[SwitchInfo::partition_enforcement_cap];
}

std::span<const PKey> Port::pkeys() const {
  if (!extras) return {&default_pkey, 1};
  return std::span(extras->pkeys).first(pkey_capacity());
}

SlToVlTable Node::sl_to_vl_table(unsigned input, unsigned output) const {
  return sl_to_vl.empty() ? default_sl_to_vl() : sl_to_vl[input * (port_count + 1) + output];
}

void Node::set_sl_to_vl_table(unsigned input, unsigned output, const SlToVlTable& table) {
  const unsigned inputs = is_switch() ? port_count + 1 : 1;
  if (sl_to_vl.empty()) sl_to_vl.assign(inputs * (port_count + 1), default_sl_to_vl());
  sl_to_vl[input * (port_count + 1) + output] = table;
}

}  // namespace madloom::hardware
