#include "madloom/cli/commands.hpp"
#include "madloom/cli/findings.hpp"
#include "madloom/cli/sweep.hpp"
#include "madloom/survey/checks.hpp"

namespace madloom::cli {
namespace {

struct Options {
  SweepSettings settings;
  CheckOptions check;
  std::vector<std::string> thresholds;
};

int run_check(Options& options) {
  for (const std::string& threshold : options.thresholds) {
    if (const auto set = options.check.thresholds.set(threshold); !set) {
      return report({{}, "--threshold: " + set.error().message}, exit_bad_input);
    }
  }
  return with_sweeper(options.settings, [&](Sweeper& sweeper) {
    auto survey = sweeper.discover();
    if (!survey) return report(survey.error());
    const auto findings =
        sweeper.run("checking", check_fabric(sweeper.surveyor, *survey, options.check));
    if (!findings) return report(findings.error());
    return print_findings(*findings, options.settings.tool.format,
                          fmt::format("nothing is wrong with the {} nodes and their cables{}",
                                      survey->topology.nodes.size(),
                                      options.check.follows_routes ? " and routes" : ""));
  });
}

}  // namespace

void add_check(Command program) {
  Command command = program.subcommand("check", "Say what is wrong with the fabric");
  auto& options = command.state<Options>();
  command.flag("--routes", options.check.follows_routes, "also look for loops and dead ends")
      .option("--threshold", "[COUNTER=]N", options.thresholds,
              "the most errors that pass (default: 0); may be repeated");
  add_sweep_options(command, options.settings);
  command.examples({"madloom check", "madloom check --routes --format json",
                    "madloom check --threshold 10 --threshold PortXmitDiscards=1000"});
  command.runs([&options] { return run_check(options); });
}

}  // namespace madloom::cli
