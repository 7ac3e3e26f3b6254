#include "madloom/cli/commands.hpp"
#include "madloom/cli/findings.hpp"
#include "madloom/cli/inputs.hpp"
#include "madloom/cli/sweep.hpp"
#include "madloom/topology/comparison.hpp"

namespace madloom::cli {
namespace {

struct DiffOptions {
  SweepSettings settings;
  std::string saved;
  std::string other;
};

int run_diff(const DiffOptions& options) {
  if (!options.other.empty() && !options.settings.tool.sim.empty()) {
    return report({{}, "compare with either OTHER or --sim, not both"}, exit_bad_input);
  }
  const auto saved = load_saved(options.saved, options.settings.names);
  if (!saved) return report(saved.error(), exit_bad_input);
  const auto show = [&](const Topology& now, std::span<const Unreachable> unreachable) {
    return print_findings(compare(*saved, now, unreachable), options.settings.tool.format,
                          fmt::format("the same {} nodes and their cables", now.nodes.size()));
  };
  if (!options.other.empty()) {
    const auto other = load_saved(options.other, options.settings.names);
    return other ? show(*other, other->gaps) : report(other.error(), exit_bad_input);
  }
  return with_sweeper(options.settings, [&](Sweeper& sweeper) {
    const auto survey = sweeper.discover();
    return survey ? show(survey->topology, survey->unreachable) : report(survey.error());
  });
}

}  // namespace

void add_diff(Command program) {
  Command command =
      program.subcommand("diff", "Compare a saved topology with the fabric, or with another");
  auto& options = command.state<DiffOptions>();
  command.option("SAVED", "", options.saved, "the topology as it was")
      .required()
      .option("OTHER", "", options.other, "the topology as it is (default: the live fabric)");
  add_sweep_options(command, options.settings);
  command.examples({"madloom diff fabric.topo", "madloom diff monday.topo friday.json"});
  command.runs([&options] { return run_diff(options); });
}

}  // namespace madloom::cli
