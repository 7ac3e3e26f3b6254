#include "madloom/cli/commands.hpp"
#include "madloom/cli/findings.hpp"
#include "madloom/cli/sweep.hpp"
#include "madloom/survey/checks.hpp"
#include "madloom/topology/drawing.hpp"
#include "madloom/topology/slurm.hpp"
#include "madloom/topology/text_writer.hpp"

namespace madloom::cli {
namespace {

std::string render(const Survey& survey, std::span<const Finding> gaps, std::string_view format) {
  if (format == "json") return to_json(survey.topology, survey.unreachable);
  if (format == "dot") return to_dot(survey.topology, check_cables(survey));
  if (format == "html") return to_html(survey.topology, check_cables(survey));
  if (format == "text") return to_comments(gaps) + to_text(survey.topology, survey.unreachable);
  const SlurmTopology slurm = to_slurm(survey.topology);
  warn_of(slurm.left_out);
  return to_comments(gaps) + slurm.text;
}

}  // namespace

void add_discover(Command program) {
  Command command = program.subcommand("discover", "Find every node and cable; needs no SM");
  auto& settings = command.state<SweepSettings>();
  add_sweep_options(command, settings, {"text", "json", "dot", "slurm", "html"});
  command.examples({"madloom discover > fabric.topo",
                    "madloom discover --format html > fabric.html",
                    "madloom discover --format dot --sim fat-tree:4 | dot -Tsvg > fabric.svg"});
  command.runs([&settings] {
    return with_sweeper(settings, [&](Sweeper& sweeper) {
      const auto survey = sweeper.discover();
      if (!survey) return report(survey.error());
      const auto gaps = findings_of(survey->topology, survey->unreachable);
      const int printed = print_data(render(*survey, gaps, settings.tool.format));
      return printed == exit_clean ? warn_of(gaps) : printed;
    });
  });
}

}  // namespace madloom::cli
