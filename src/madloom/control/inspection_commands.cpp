#include <algorithm>

#include "madloom/base/text.hpp"
#include "madloom/control/interpreter.hpp"
#include "madloom/hardware/forwarding.hpp"

namespace madloom::control {
namespace {

using hardware::Network;
using hardware::Node;
using hardware::Port;

std::string dump_port(const Port& port) {
  std::string line = fmt::format("{:x}\t[{}]\t", raw(port.guid()), port.number);
  if (port.peer != nullptr) line += name_of(*port.peer);
  line += '\t';
  if (port.is_end_port()) {
    line += fmt::format("lid {} lmc {} smlid {} ", raw(port.lid()), port.info[PortInfo::lmc],
                        raw(port.info[PortInfo::master_sm_lid]));
  }
  line += fmt::format("{} {}/{}", to_string(port.active_rate()), to_string(port.state()),
                      to_string(port.info[PortInfo::physical_state]));
  if (port.extras && port.extras->error_rate > 0) {
    line += fmt::format("\t# errors {:g}%", 100 * port.extras->error_rate);
  }
  return line + '\n';
}

std::string dump_node(const Node& node) {
  const Topology::Node& identity = *node.identity;
  const char* kind = identity.type == NodeType::adapter ? "Ca" : node.is_switch() ? "Switch" : "Rt";
  std::string text = fmt::format("{} {} \"{}\"\tnodeguid {:x}\tsysimgguid {:x}\t# \"{}\"{}\n", kind,
                                 node.port_count, printable(identity.id), raw(identity.guid),
                                 raw(identity.system_image_guid), printable(identity.description),
                                 node.silent ? " silent" : "");
  for (const Port& port : node.ports()) text += dump_port(port);
  return text;
}

std::string dump_routes(const hardware::SwitchState& state) {
  constexpr unsigned per_line = 16;
  const unsigned top = raw(state.info[SwitchInfo::linear_fdb_top]);
  std::string text;
  for (unsigned first = 0; first <= top; first += per_line) {
    const unsigned last = std::min(top, first + per_line - 1);
    text += fmt::format("#\tForwarding table {}-{}:", first, last);
    for (unsigned lid = first; lid <= last; ++lid) {
      const unsigned port = state.port_for(Lid{lid});
      text += port == LinearForwardingTable::no_route ? " -" : fmt::format(" {}", port);
    }
    text += '\n';
  }
  return text;
}

// All of a large fabric's tables would be gigabytes of text, so only a named switch shows its own.
Result<Output> dump(Network& network, Arguments& arguments) {
  const Node* named = arguments.at_end() ? nullptr : arguments.node();
  if (auto read = arguments.finish(); !read) return fail(read.error());
  if (named != nullptr) {
    return Output{dump_node(*named) + (named->is_switch() ? dump_routes(*named->switching) : "")};
  }
  Output output;
  for (const Node& node : network.nodes()) output.text += dump_node(node) + '\n';
  output.text += fmt::format("# dumped {} nodes\n", network.nodes().size());
  return output;
}

Result<Output> route(Network& network, Arguments& arguments) {
  const auto from = static_cast<Lid>(arguments.number("the first LID", 1, raw(max_unicast_lid)));
  const auto to = static_cast<Lid>(arguments.number("the second LID", 1, raw(max_unicast_lid)));
  if (auto read = arguments.finish(); !read) return fail(read.error());
  const auto source =
      std::ranges::find_if(network.ports(), [&](const Port& port) { return port.has_lid(from); });
  if (source == network.ports().end()) return refuse("no port has LID {}", raw(from));

  const hardware::Path path = hardware::trace(*source, to);
  const Port& last = path.exits.empty() ? *source : *path.exits.back()->peer;
  if (path.loss) {
    return fail(std::errc::host_unreachable, "the route to LID {} ends at {}: {}", raw(to),
                name_of(last), hardware::loss_names[raw(*path.loss)]);
  }
  Output output{fmt::format("From {} lid {}\n", name_of(*source), raw(from))};
  for (const Port* exit : path.exits)
    output.text += fmt::format("[{}] -> {}\n", exit->number, name_of(*exit->peer));
  output.text += fmt::format("To {} lid {}\n", name_of(last), raw(to));
  return output;
}

void append_counts(std::string& json, std::span<const std::string_view> names,
                   std::span<const std::uint64_t> counts) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    json += fmt::format("{}\"{}\": {}", json.empty() ? "" : ", ", names[index], counts[index]);
  }
}

}  // namespace

std::string stats_json(Fabric& fabric, std::size_t clients) {
  const Fabric::Stats stats = fabric.stats();
  const Transit& transit = fabric.transit();
  std::string drops;
  append_counts(drops, hardware::loss_names, transit.stats().losses);
  append_counts(drops, drop_names, stats.engines.drops);
  return fmt::format(
      R"({{"packets": {}, "retries": {}, "timeouts": {}, "transfers": {}, "transfers_received": {}, )"
      R"("clients": {}, "agents": {}, "unfinished_sends": {}, "remembered_transfers": {}, )"
      R"("packets_in_flight": {}, "drops": {{{}}}}})"
      "\n",
      transit.stats().packets, stats.engines.retries, stats.engines.timeouts,
      stats.engines.transfers_sent, stats.engines.transfers_received, clients, stats.agents,
      stats.unfinished_sends, stats.remembered_transfers, transit.packets_in_flight(), drops);
}

void add_inspection_commands(Interpreter& interpreter) {
  Fabric& fabric = interpreter.fabric();
  interpreter.add({"Dump", "[NODE]", "show ports, and a named switch's routes",
                   std::bind_front(dump, std::ref(fabric.network()))});
  interpreter.add({"Route", "LID LID", "follow the forwarding tables",
                   std::bind_front(route, std::ref(fabric.network()))});
  interpreter.add({"stats", "", "packets, retries, transfers, clients and drops, as JSON",
                   without_arguments([&fabric] { return stats_json(fabric, 0); })});
}

}  // namespace madloom::control
