#include "madloom/base/json_string.hpp"
#include "madloom/base/text.hpp"
#include "madloom/cli/commands.hpp"
#include "madloom/cli/terminal.hpp"
#include "madloom/cli/tool.hpp"
#include "madloom/wire/value_names.hpp"

namespace madloom::cli {
namespace {

struct Row {
  const Adapter* adapter;
  const PortStatus* port;
  bool is_default;
};

std::string_view name_of(LinkLayer layer) {
  if (layer == LinkLayer::ethernet) return "Ethernet";
  return layer == LinkLayer::omni_path ? "Omni-Path" : "InfiniBand";
}

std::string word_for(const FieldInfo& field, unsigned value) {
  const std::string_view word = value_name(field, value);
  return word.empty() ? std::to_string(value) : std::string(word);
}

std::string as_text(const std::vector<Row>& rows) {
  constexpr auto right = Table::Align::right;
  Table table({{"  ADAPTER"},
               {"PORT", right},
               {"LINK"},
               {"STATE"},
               {"PHYSICAL"},
               {"Gb/s", right},
               {"LID", right},
               {"SM LID", right},
               {"GID"}});
  for (const Row& row : rows) {
    const PortStatus& port = *row.port;
    table << (row.is_default ? "* " : "  ") + printable(row.adapter->name)
          << std::to_string(port.number) << name_of(port.link_layer)
          << word_for(PortInfo::port_state, raw(port.state))
          << word_for(PortInfo::physical_state, raw(port.physical_state))
          << fmt::format("{}", port.gigabits_per_second) << std::to_string(raw(port.lid))
          << std::to_string(raw(port.sm_lid)) << to_string(port.gid);
  }
  return table.text(output_colour());
}

std::string as_json(const std::vector<Row>& rows) {
  std::string text = "[";
  for (const Row& row : rows) {
    const Adapter& adapter = *row.adapter;
    const PortStatus& port = *row.port;
    text += fmt::format(
        R"({}  {{"adapter": {}, "port": {}, "default": {}, "link_layer": "{}", "state": "{}", )"
        R"("physical_state": "{}", "gigabits_per_second": {}, "lid": {}, "lmc": {}, "sm_lid": {}, )"
        R"("gid": "{}", "port_guid": "{}", "node_guid": "{}", "model": {}, "firmware": {}}})",
        &row == rows.data() ? "\n" : ",\n", json_string(adapter.name), port.number, row.is_default,
        name_of(port.link_layer), word_for(PortInfo::port_state, raw(port.state)),
        word_for(PortInfo::physical_state, raw(port.physical_state)), port.gigabits_per_second,
        raw(port.lid), port.lmc, raw(port.sm_lid), to_string(port.gid), to_string(port.gid.guid()),
        to_string(adapter.guid), json_string(adapter.model), json_string(adapter.firmware_version));
  }
  return text + "\n]\n";
}

int list_ports(const ToolOptions& options, const std::vector<Adapter>& adapters) {
  if (const auto wanted = choose_port(adapters, options.port); !wanted)
    return report(wanted.error());
  const PortStatus* const usual = choose_port(adapters, {})->general;
  std::vector<Row> rows;
  for (const Adapter& adapter : adapters) {
    for (const PortStatus& port : adapter.ports) {
      if (options.port.allows(port)) rows.push_back({&adapter, &port, &port == usual});
    }
  }
  return print_data(options.format == "json" ? as_json(rows) : as_text(rows));
}

}  // namespace

void add_ports(Command program) {
  Command command = program.subcommand("ports", "List this host's ports; * marks the default");
  auto& options = command.state<ToolOptions>();
  add_port_options(command, options);
  command.examples({"madloom ports", "madloom ports -C mlx5_0 --format json"});
  command.runs([&options] { return with_adapters(options, std::bind_front(list_ports, options)); });
}

}  // namespace madloom::cli
