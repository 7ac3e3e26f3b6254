

#include "madloom/base/text.hpp"
#include "madloom/control/interpreter.hpp"
#include "madloom/hardware/link_training.hpp"

namespace madloom::control {
namespace {

using hardware::Network;
using hardware::Port;

Failure already_cabled(const Port& port) {
  return refuse("{} already has a cable, to {}", name_of(port), name_of(*port.peer));
}

Result<Output> link(Network& network, Arguments& arguments) {
  Port* one = arguments.cable_port();
  Port* other = arguments.cable_port();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  if (one == other) return refuse("a cable needs two different ports");
  if (one->peer != nullptr) return already_cabled(*one);
  if (other->peer != nullptr) return already_cabled(*other);
  network.connect(*one, *other);
  return Output{};
}

Result<Output> unlink(Network& network, Arguments& arguments) {
  const Target target = arguments.target();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  if (target.port != nullptr && target.port->peer == nullptr)
    return refuse("there is no cable to pull");
  for (Port& port : target.ports()) network.disconnect(port);
  return Output{};
}

Result<Output> relink(Network& network, Arguments& arguments) {
  const Target target = arguments.target();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  std::vector<Port*> pulled;
  for (Port& port : target.ports()) {
    if (port.peer != nullptr || !port.extras || port.extras->last_peer == nullptr) continue;
    const Port& other = *port.extras->last_peer;
    if (other.peer != nullptr) return already_cabled(other);
    pulled.push_back(&port);
  }
  if (target.port != nullptr && pulled.empty())
    return refuse("there is no pulled cable to put back");
  for (Port* port : pulled) {
    // Both ends of a loopback cable are in the list.
    Port& other = *port->extras->last_peer;
    if (port->peer == nullptr && other.peer == nullptr) network.connect(*port, other);
  }
  return Output{};
}

Result<Output> clear(Network& network, Arguments& arguments) {
  const Target target = arguments.target();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  for (Port& port : target.ports()) network.reset(port);
  return Output{};
}

Result<Output> degrade(Network& network, Arguments& arguments) {
  Port* port = arguments.cable_port();
  const std::string text = arguments.word("the rate");
  if (auto read = arguments.finish(); !read) return fail(read.error());
  const auto rate = parse_link_rate(text);
  if (!rate) return refuse("expected a rate such as 1xHDR, not \"{}\"", printable(text));
  if (port->peer == nullptr) return refuse("{} has no cable", name_of(*port));
  for (const Port* end : {port, port->peer}) {
    if (!supports(*end, *rate))
      return refuse("{} does not support {}", name_of(*end), to_string(*rate));
  }
  network.limit_cable(*port, *rate);
  return Output{};
}

Result<Output> guid(Network& network, Arguments& arguments) {
  const Target target = arguments.target();
  const std::string text = arguments.word("the GUID");
  if (auto read = arguments.finish(); !read) return fail(read.error());
  // Files show GUIDs in 16 hex digits without "0x". Any shorter number is read as ibsim reads it.
  const auto value = text.size() == 16 ? parse_hex(text) : parse_number(text);
  if (!value || *value == 0)
    return refuse("expected a GUID such as 0x2c90300001234, not \"{}\"", printable(text));
  if (target.port != nullptr) {
    network.set_port_guid(*target.port, Guid{*value});
  } else {
    network.set_node_guid(*target.node, Guid{*value});
  }
  return Output{};
}

Result<Output> base_lid(Network& network, Arguments& arguments) {
  Port* port = arguments.end_port();
  const auto lid = static_cast<Lid>(arguments.number("the LID", 1, raw(max_unicast_lid)));
  const auto lmc =
      arguments.at_end() ? std::nullopt : std::optional(arguments.number("the LMC", 0, 7));
  if (auto read = arguments.finish(); !read) return fail(read.error());
  network.set_lid(*port, lid, static_cast<unsigned>(lmc.value_or(port->info[PortInfo::lmc])));
  return Output{};
}

}  // namespace

void add_cabling_commands(Interpreter& interpreter) {
  const auto on_network = [&](auto command) {
    return std::bind_front(command, std::ref(interpreter.fabric().network()));
  };
  interpreter.add({"Link", "NODE[PORT] NODE[PORT]", "plug in a cable", on_network(link)});
  interpreter.add({"Unlink", "NODE | NODE[PORT]", "pull its cables", on_network(unlink)});
  interpreter.add({"ReLink", "NODE | NODE[PORT]", "put pulled cables back", on_network(relink)});
  interpreter.add(
      {"Clear", "NODE | NODE[PORT]", "pull its cables and reset the ports", on_network(clear)});
  interpreter.add({"degrade", "NODE[PORT] RATE", "run a link at a lower rate, such as 1xHDR",
                   on_network(degrade)});
  interpreter.add(
      {"Guid", "NODE | NODE[PORT] GUID", "change a node's or a port's GUID", on_network(guid)});
  interpreter.add({"Baselid", "NODE[PORT] LID [LMC]", "change a port's LID", on_network(base_lid)});
}

}  // namespace madloom::control
