#include "madloom/cli/commands.hpp"
#include "madloom/cli/tool.hpp"
#include "madloom/client/client.hpp"
#include "madloom/wire/attribute_text.hpp"
#include "madloom/wire/catalogue.hpp"

namespace madloom::cli {
namespace {

struct SmpOptions {
  ToolOptions tool;
  std::string attribute;
  Lid lid = permissive_lid;
  std::string route;
  std::uint32_t modifier = 0;
  std::uint64_t m_key = 0;
};

Result<SmpRoute> route_of(const SmpOptions& options) {
  if (!options.route.empty()) {
    return SmpRoute::parse(options.route, options.lid);
  }
  if (options.lid != permissive_lid) return SmpRoute(options.lid);
  return fail(std::errc::invalid_argument,
              "say which node: --lid N, or --route 0,1,7. The local node is --route 0");
}

int run_smp(const SmpOptions& options) {
  const auto schema = find_attribute(smp_catalogue(), options.attribute);
  if (!schema) return report(schema.error(), exit_bad_input);
  const auto route = route_of(options);
  if (!route) return report(route.error(), exit_bad_input);
  return with_client(options.tool, [&](Client& client) {
    client.smp.set_m_key(options.m_key);
    const auto attribute = client.run(client.smp.get(**schema, *route, options.modifier));
    if (!attribute) return report(attribute.error());
    const bool is_json = options.tool.format == "json";
    std::string text;
    (is_json ? append_json : append_text)(text, **schema, *attribute);
    return print_data(is_json ? text + '\n' : text);
  });
}

}  // namespace

void add_smp(Command program) {
  Command command = program.subcommand("smp", "Read an attribute of a node");
  auto& options = command.state<SmpOptions>();
  command
      .option("ATTRIBUTE", "", options.attribute, "NodeInfo, PortInfo, or any other, in any case")
      .required()
      .number("--lid", options.lid, 1, raw(max_unicast_lid),
              "the node's LID; with --route, the switch where the route starts")
      .option("--route", "PORTS", options.route, "the ports to leave by, such as 0,1,7")
      .number("-m,--modifier", options.modifier, 0, UINT32_MAX, "the port or block (default: 0)")
      .number("--m-key", options.m_key, 0, UINT64_MAX, "the M_Key (default: 0)");
  add_tool_options(command, options.tool);
  command.examples({"madloom smp NodeDescription --route 0,1", "madloom smp PortInfo --lid 4 -m 7",
                    "madloom smp NodeInfo --lid 4 --route 0,7 --format json"});
  command.runs([&options] { return run_smp(options); });
}

}  // namespace madloom::cli
