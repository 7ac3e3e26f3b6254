#include "madloom/survey/trace.hpp"

#include "madloom/cli/commands.hpp"
#include "madloom/cli/findings.hpp"
#include "madloom/cli/sweep.hpp"
#include "madloom/cli/terminal.hpp"

namespace madloom::cli {
namespace {

struct TraceOptions {
  SweepSettings settings;
  std::string from;
  std::string to;
};

int print_trace(const TraceOptions& options, const Topology& topology, const Trace& path) {
  const int printed = print_data(options.settings.tool.format == "json"
                                     ? to_json(topology, path)
                                     : to_table(topology, path, output_colour()));
  return printed == exit_clean ? warn_of(path.findings) : printed;
}

/// Between two LIDs, only the nodes on the way need be asked. Nothing if an end is a name, or if
/// anything is amiss: only the whole fabric shows what.
std::optional<int> trace_healthy_route(const TraceOptions& options, Sweeper& sweeper) {
  const auto from_lid = parse_terminus_lid(options.from);
  const auto to_lid = parse_terminus_lid(options.to);
  if (!from_lid || !to_lid) return std::nullopt;
  auto survey = sweeper.discover_route(*from_lid, *to_lid);
  if (!survey) return report(survey.error());
  const auto from = find_terminus(*survey, options.from);
  const auto to = find_terminus(*survey, options.to);
  if (!from || !to || from->lid != from_lid || to->lid != to_lid || !survey->unreachable.empty()) {
    return std::nullopt;
  }
  const auto path = sweeper.run("tracing", trace(sweeper.surveyor, *survey, *from, *to));
  if (!path) return report(path.error());
  if (!path->findings.empty()) return std::nullopt;
  return print_trace(options, survey->topology, *path);
}

int run_trace(const TraceOptions& options, Sweeper& sweeper) {
  if (const auto status = trace_healthy_route(options, sweeper)) return *status;
  auto survey = sweeper.discover();
  if (!survey) return report(survey.error());
  const Topology& topology = survey->topology;
  const auto from = find_terminus(*survey, options.from);
  const auto to = find_terminus(*survey, options.to);
  if (!from || !to) {
    const Error& error = from ? to.error() : from.error();
    // It may be among the nodes that did not answer.
    const int status = warn_of(findings_of(topology, survey->unreachable));
    if (error.code == std::errc::network_unreachable) return report(error);
    return report(error, status == exit_clean ? exit_bad_input : status);
  }
  const auto path = sweeper.run("tracing", trace(sweeper.surveyor, *survey, *from, *to));
  return path ? print_trace(options, topology, *path) : report(path.error());
}

}  // namespace

void add_trace(Command program) {
  Command command = program.subcommand("trace", "Show the routed path between two ports");
  auto& options = command.state<TraceOptions>();
  command.option("FROM", "", options.from, "a LID, GUID, description or host name; NODE[PORT] too")
      .required()
      .option("TO", "", options.to, "likewise")
      .required();
  add_sweep_options(command, options.settings);
  command.examples({"madloom trace 1 42", "madloom trace gpu017 'gpu230 mlx5_3'"});
  command.runs([&options] {
    return with_sweeper(options.settings, std::bind_front(run_trace, std::cref(options)));
  });
}

}  // namespace madloom::cli
