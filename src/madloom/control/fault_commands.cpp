#include <algorithm>

#include "madloom/base/text.hpp"
#include "madloom/control/interpreter.hpp"
#include "madloom/hardware/counter_attributes.hpp"

namespace madloom::control {
namespace {

using hardware::Port;

Result<Output> set_share(double& share, Arguments& arguments) {
  const double value = arguments.percentage();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  share = value;
  return Output{};
}

Result<Output> error(Arguments& arguments) {
  const Target target = arguments.target();
  const double rate = arguments.percentage();
  const auto attribute = arguments.at_end() ? 0 : arguments.number("the attribute", 0, UINT16_MAX);
  if (auto read = arguments.finish(); !read) return fail(read.error());
  for (Port& port : target.ports()) {
    // A packet for a switch passes an outer port first, and must not run the risk twice.
    const bool is_inner = port.number == 0 && target.port == nullptr && attribute == 0;
    port.own_extras().error_rate = is_inner ? 0 : rate;
    port.extras->error_attribute = static_cast<std::uint16_t>(attribute);
  }
  return Output{};
}

Result<Output> delay(Arguments& arguments) {
  hardware::Node* node = arguments.node();
  const Duration time = arguments.time();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  node->delay = time;
  return Output{};
}

Result<Output> silence(Arguments& arguments) {
  hardware::Node* node = arguments.node();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  node->silent = true;
  return Output{};
}

Result<Output> wake(Arguments& arguments) {
  hardware::Node* node = arguments.node();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  node->silent = false;
  node->delay = {};
  return Output{};
}

Result<Output> traffic(Fabric& fabric, Arguments& arguments) {
  Port* from = arguments.end_port();
  Port* to = arguments.end_port();
  const double rate = arguments.data_rate();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  if (from == to) return refuse("traffic needs two different ports");
  fabric.transit().traffic.set(*from, *to, rate, fabric.now());
  return Output{};
}

// ATTRIBUTE.FIELD, or FIELD alone, since one name is one counter in every attribute.
Result<Counter> find_counter(std::string_view name) {
  const std::size_t dot = name.find('.');
  const std::string_view field = name.substr(dot + 1);
  for (const hardware::CounterAttribute& attribute : hardware::counter_attributes()) {
    if (dot != std::string_view::npos &&
        !equal_ignoring_case(attribute.schema.name, name.substr(0, dot)))
      continue;
    for (const auto& binding : attribute.bindings) {
      if (equal_ignoring_case(binding.name, field)) return binding.counter;
    }
  }
  return refuse("unknown counter \"{}\"; an example is PortCounters.SymbolErrorCounter",
                printable(name));
}

Result<Output> performance_set(Arguments& arguments) {
  const Target target = arguments.target();
  std::string assignment = arguments.word("ATTRIBUTE.FIELD=VALUE");
  // Blanks may stand around the sign.
  while (!arguments.at_end() &&
         (assignment.ends_with('=') || assignment.find('=') == std::string::npos)) {
    assignment += arguments.word("the value");
  }
  if (auto read = arguments.finish(); !read) return fail(read.error());
  const std::size_t sign = assignment.find('=');
  const auto value = parse_number(assignment.substr(sign + 1));
  if (sign == std::string::npos || !value) {
    return refuse("expected ATTRIBUTE.FIELD=NUMBER, not \"{}\"", printable(assignment));
  }
  const auto counter = find_counter(assignment.substr(0, sign));
  if (!counter) return fail(counter.error());
  for (Port& port : target.ports()) port.counters.set(*counter, *value);
  return Output{};
}

}  // namespace

void add_fault_commands(Interpreter& interpreter) {
  Fabric& fabric = interpreter.fabric();
  PacketFaults& faults = fabric.transit().faults;
  const auto setter = [](double& share) { return std::bind_front(set_share, std::ref(share)); };
  interpreter.add({"loss", "PERCENT", "lose that share of all packets", setter(faults.loss)});
  interpreter.add({"duplicate", "PERCENT", "deliver that share twice", setter(faults.duplicate)});
  interpreter.add(
      {"reorder", "PERCENT", "hold that share back for up to 2 ms", setter(faults.reorder)});
  interpreter.add({"Error", "NODE | NODE[PORT] PERCENT [ATTRIBUTE]",
                   "corrupt packets that arrive there", error});
  interpreter.add({"delay", "NODE TIME", "make its management agents slow", delay});
  interpreter.add({"silence", "NODE", "make it answer nothing, with its links still up", silence});
  interpreter.add({"wake", "NODE", "end its silence and its delay", wake});
  interpreter.add({"traffic", "FROM TO RATE", "move the data counters along the routed path",
                   std::bind_front(traffic, std::ref(fabric))});
  interpreter.add(
      {"PerformanceSet", "NODE[PORT] ATTRIBUTE.FIELD=VALUE", "set a counter", performance_set});
}

}  // namespace madloom::control
