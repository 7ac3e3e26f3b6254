#include "madloom/hardware/counter_attributes.hpp"

#include <algorithm>
#include <map>

#include "madloom/wire/detail_counters.hpp"
#include "madloom/wire/port_counters.hpp"

namespace madloom::hardware {
namespace {

/// Gives each field name one counter.
class CounterNames {
 public:
  /// The first of `field.count` counters in a row.
  Counter operator[](const FieldInfo& field) {
    const auto [entry, is_new] = by_name_.try_emplace(field.name, static_cast<Counter>(next_));
    if (is_new) next_ += field.count;
    return entry->second;
  }

 private:
  using Basic = PortCounters;
  using Extended = PortCountersExtended;
  using Errors = PortRcvErrorDetails;
  using Discards = PortXmitDiscardDetails;

  unsigned next_ = raw(Counter::first_unnamed);
  std::map<std::string_view, Counter> by_name_{
      {Basic::port_xmit_data.name, Counter::xmit_data},
      {Basic::port_rcv_data.name, Counter::rcv_data},
      {Basic::port_xmit_pkts.name, Counter::xmit_packets},
      {Basic::port_rcv_pkts.name, Counter::rcv_packets},
      {Extended::port_unicast_xmit_pkts.name, Counter::unicast_xmit_packets},
      {Extended::port_unicast_rcv_pkts.name, Counter::unicast_rcv_packets},
      {Basic::link_downed_counter.name, Counter::link_downed},
      {Basic::port_rcv_errors.name, Counter::rcv_errors},
      {Basic::port_rcv_switch_relay_errors.name, Counter::rcv_switch_relay_errors},
      {Basic::port_xmit_discards.name, Counter::xmit_discards},
      {Basic::port_xmit_constraint_errors.name, Counter::xmit_constraint_errors},
      {Basic::port_rcv_constraint_errors.name, Counter::rcv_constraint_errors},
      {Basic::vl15_dropped.name, Counter::vl15_dropped},
      {Basic::qp1_dropped.name, Counter::qp1_dropped},
      {Errors::port_local_physical_errors.name, Counter::local_physical_errors},
      {Errors::port_dlid_mapping_errors.name, Counter::dlid_mapping_errors},
      {Errors::port_vl_mapping_errors.name, Counter::vl_mapping_errors},
      {Errors::port_looping_errors.name, Counter::looping_errors},
      {Discards::port_inactive_discards.name, Counter::inactive_discards},
      {Discards::port_sw_hoq_lifetime_limit_discards.name, Counter::lifetime_discards},
      {PortXmitDataSl::by_sl.name, Counter::xmit_data_sl0},
      {PortRcvDataSl::by_sl.name, Counter::rcv_data_sl0},
  };
};

// Counters take the bits of CounterSelect from the lowest up, and then those of CounterSelect2.
void assign_select_bits(CounterAttribute& attribute) {
  auto& bindings = attribute.bindings;
  // QP1Dropped came last, into a hole in the middle of PortCounters.
  std::stable_partition(bindings.begin(), bindings.end(), [](const auto& binding) {
    return binding.counter != Counter::qp1_dropped;
  });
  const bool is_extended = attribute.schema.id == PortCountersExtended::id;
  const unsigned in_first = is_extended ? 8 : attribute.selects.front().size;
  for (unsigned index = 0; index < bindings.size(); ++index) {
    const BitRange select = index < in_first ? attribute.selects.front() : attribute.selects.back();
    bindings[index].select =
        bits(select.end() - 1 - (index < in_first ? index : index - in_first), 1);
  }
}

CounterAttribute bind(const Schema& schema, CounterNames& names) {
  CounterAttribute attribute{schema};
  for (const FieldInfo& field : schema.fields) {
    if (field.kind == FieldKind::reserved || field.name == PortCounters::port_select.name) continue;
    if (field.name.starts_with(PortCounters::counter_select.name)) {
      attribute.selects.push_back(field.range);
      continue;
    }
    for (unsigned index = 0; index < field.count; ++index) {
      attribute.bindings.push_back(
          {std::string(field.name) + (field.count > 1 ? std::to_string(index) : ""),
           field.element(index), static_cast<Counter>(raw(names[field]) + index)});
    }
  }
  assign_select_bits(attribute);
  return attribute;
}

template <class... Attributes>
std::vector<CounterAttribute> bind_all() {
  CounterNames names;
  std::vector<CounterAttribute> all;
  for (const Schema& schema : {schema_of<Attributes>()...}) all.push_back(bind(schema, names));
  return all;
}

}  // namespace

std::span<const CounterAttribute> counter_attributes() {
  static const auto all =
      bind_all<PortCounters, PortCountersExtended, PortRcvErrorDetails, PortXmitDiscardDetails,
               PortOpRcvCounters, PortFlowCtlCounters, PortVlOpPackets, PortVlOpData,
               PortVlXmitFlowCtlUpdateErrors, PortVlXmitWaitCounters, PortExtendedSpeedsCounters,
               SwPortVlCongestion, PortRcvConCtrl, PortSlRcvFecn, PortSlRcvBecn, PortXmitConCtrl,
               PortVlXmitTimeCong, PortXmitDataSl, PortRcvDataSl>();
  return all;
}

const CounterAttribute* find_counter_attribute(std::uint16_t id) {
  const auto all = counter_attributes();
  const auto found = std::ranges::find(all, id, [](const auto& entry) { return entry.schema.id; });
  return found == all.end() ? nullptr : &*found;
}

}  // namespace madloom::hardware
