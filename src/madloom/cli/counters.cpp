#include "madloom/cli/commands.hpp"
#include "madloom/cli/findings.hpp"
#include "madloom/cli/inputs.hpp"
#include "madloom/cli/sweep.hpp"
#include "madloom/cli/terminal.hpp"
#include "madloom/survey/metrics.hpp"

namespace madloom::cli {
namespace {

struct CountersOptions {
  SweepSettings settings;
  std::string topology;
  Duration interval{};
  bool only_errors = false;
  bool resets = false;
};

std::string render(const CounterReport& counters, std::string_view format) {
  if (format == "json") return to_json(counters);
  if (format == "csv") return to_csv(counters);
  return format == "prometheus" ? to_metrics(counters) : to_table(counters, output_colour());
}

Task<Result<CounterReport>> read_report(Surveyor& surveyor, Survey& survey, Lids lids,
                                        Duration interval) {
  const TimePoint start = surveyor.requester().now();
  auto reading = lids == Lids::fresh
                     ? read_counters(surveyor, survey.topology, survey.connected_ports(), lids)
                     : read_counters_again(surveyor, survey);
  auto first = co_await reading;
  if (!first) co_return fail(first.error());
  if (interval == Duration::zero()) co_return CounterReport(survey, std::move(*first));
  co_await surveyor.requester().scheduler().sleep_until(start + interval);
  auto second = co_await read_counters_again(surveyor, survey);
  if (!second) co_return fail(second.error());
  co_return CounterReport(survey, std::move(*second), std::move(*first));
}

int show_counters(const CountersOptions& options, Sweeper& sweeper, Survey& survey, Lids lids) {
  auto counters = sweeper.run("reading counters",
                              read_report(sweeper.surveyor, survey, lids, options.interval));
  if (!counters) return report(counters.error());
  if (options.only_errors) counters->keep_errors();
  // Counts that could not be printed must not be lost to a reset.
  if (const auto printed = print(render(*counters, options.settings.tool.format)); !printed) {
    return report(printed.error());
  }
  if (options.resets) {
    auto failures = sweeper.run(
        "resetting counters", reset_counters(sweeper.surveyor, survey.topology, counters->samples));
    if (!failures) return report(failures.error());
    append(counters->unreachable, std::move(*failures));
  }
  return warn_of(counters->unreachable);
}

int run_counters(const CountersOptions& options) {
  if (options.interval != Duration::zero() && options.settings.tool.format == "prometheus") {
    return report({{}, "Prometheus works out rates itself: leave out --interval"}, exit_bad_input);
  }
  if (options.topology.empty()) {
    return with_sweeper(options.settings, [&](Sweeper& sweeper) {
      auto survey = sweeper.discover();
      return survey ? show_counters(options, sweeper, *survey, Lids::fresh)
                    : report(survey.error());
    });
  }
  auto saved = load_saved(options.topology, options.settings.names);
  if (!saved) return report(saved.error(), exit_bad_input);
  Survey survey{std::move(*saved)};
  survey.unreachable = survey.topology.gaps;
  return with_sweeper(options.settings, [&](Sweeper& sweeper) {
    return show_counters(options, sweeper, survey, Lids::old);
  });
}

}  // namespace

void add_counters(Command program) {
  Command command = program.subcommand("counters", "Read the counters of every connected port");
  auto& options = command.state<CountersOptions>();
  command.flag("-e,--errors", options.only_errors, "show only ports with errors")
      .option("-i,--interval", "TIME", time_parser(options.interval),
              "read twice, this many seconds apart, and show rates")
      .option("--topology", "SAVED", options.topology,
              "skip discovery; ports, peers and rates are this file's")
      .flag("--reset", options.resets, "zero the counters of the ports shown, once printed");
  add_sweep_options(command, options.settings, {"table", "json", "csv", "prometheus"});
  command.examples({"madloom counters --errors", "madloom counters --interval 5",
                    "madloom counters --topology fabric.topo --format csv > counters.csv"});
  command.runs([&options] { return run_counters(options); });
}

}  // namespace madloom::cli
