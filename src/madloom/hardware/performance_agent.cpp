#include <algorithm>

#include "madloom/hardware/counter_attributes.hpp"
#include "madloom/hardware/service_agents.hpp"
#include "madloom/wire/detail_counters.hpp"
#include "madloom/wire/port_counters.hpp"

namespace madloom::hardware {
namespace {

constexpr std::uint32_t capabilities =
    performance_capability::all_port_select | performance_capability::extended_width |
    performance_capability::xmit_wait | performance_capability::qp1_dropped;

// Every performance attribute has PortSelect in the same place. Empty if there is no such port.
std::span<Port> selected_ports(const Request& request) {
  const unsigned number = View<PortCounters>(request.data())[PortCounters::port_select];
  if (number == all_ports) return request.node().ports();
  Port* port = request.port_named(number);
  return {port, port == nullptr ? 0U : 1U};
}

MadStatus serve_counters(const Request& request, const CounterAttribute& attribute) {
  const std::span<Port> ports = selected_ports(request);
  if (ports.empty()) return MadStatus::invalid_value;
  std::uint8_t* const data = request.data().data();
  const bool resets = request.is_set();
  for (const CounterAttribute::Binding& binding : attribute.bindings) {
    std::uint64_t sum = 0;
    for (Port& port : ports) {
      if (resets && load_bits(data, binding.select) != 0) port.counters.set(binding.counter, 0);
      sum = saturating_sum(sum, port.counters.get(binding.counter));
    }
    store_bits(data, binding.range, std::min(sum, binding.range.max()));
  }
  return MadStatus::ok;
}

// Tools read the tick here. No sample can be started.
MadStatus serve_samples_control(const Request& request) {
  using Control = PortSamplesControl;
  constexpr unsigned counters_of_32_bits = 4;
  if (selected_ports(request).empty()) return MadStatus::invalid_value;
  Control control;
  copy_fields(control, request.given<Control>(), Control::port_select);
  return request.answer_read_only(control.set(Control::counter_width, counters_of_32_bits));
}

}  // namespace

std::optional<MadStatus> serve_performance(Request& request) {
  if (const auto* attribute = find_counter_attribute(request.attribute())) {
    return serve_counters(request, *attribute);
  }
  if (request.attribute() == PortSamplesControl::id) return serve_samples_control(request);
  return serve_common_attribute(request, capabilities,
                                performance_capability2::extended_error_counters);
}

}  // namespace madloom::hardware
