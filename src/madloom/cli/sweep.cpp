#include "madloom/cli/sweep.hpp"

#include <charconv>
#include <cstdio>
#include <cstdlib>

#include <unistd.h>

#include "madloom/base/text.hpp"
#include "madloom/client/client.hpp"
#include "madloom/survey/discovery.hpp"
#include "madloom/topology/load.hpp"

namespace madloom::cli {
namespace {

using namespace std::chrono_literals;

bool is_capable_terminal(int descriptor) {
  const char* const kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

void show_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) report({{}, "warning: " + warning});
}

/// The last line of the terminal. It is wiped at the end.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() {
    if (is_shown_) show("");
  }

  void show(const std::string& text) {
    std::fprintf(stderr, "\r%s\x1b[K", text.c_str());
    is_shown_ = true;
  }

 private:
  bool is_shown_ = false;
};

}  // namespace

void add_name_map_option(Command& command, NameMap& names) {
  const auto load = [&names](const std::string& path) -> Result<void> {
    auto loaded = load_name_map(path);
    if (!loaded) return fail(loaded.error());
    names = std::move(*loaded);
    show_warnings(names.warnings);
    return {};
  };
  command.option("--node-name-map", "FILE", load, "names for nodes, in lines of GUID \"NAME\"");
}

void add_sweep_options(Command& command, SweepSettings& settings,
                       const std::vector<std::string>& formats) {
  add_name_map_option(command, settings.names);
  add_tool_options(command, settings.tool, formats);
  command
      .number("-o,--window", settings.sweep.max_window, 1, 1024,
              fmt::format("the most SMPs on the wire (default: {})", settings.sweep.max_window))
      .number("-y,--m-key", settings.sweep.m_key, 0, UINT64_MAX, "the M_Key of the SMPs");
}

Command::Parser time_parser(Duration& value) {
  return [&value](const std::string& text) -> Result<void> {
    double number = 0;
    const char* const end = text.data() + text.size();
    const std::string_view unit(std::from_chars(text.data(), end, number).ptr, end);
    const Duration scale = unit.empty() || unit == "s" ? 1s
                           : unit == "ms"              ? 1ms
                           : unit == "m"               ? 1min
                           : unit == "h"               ? 1h
                                                       : 0ms;
    if (const auto time = number * scale; time >= 1ms && time <= 24h * 365) {
      value = std::chrono::round<Duration>(time);
      return {};
    }
    return fail(std::errc::invalid_argument,
                "expected a time from 1 ms to a year, such as 10, 500ms or 5m, not \"{}\"", text);
  };
}

Sweeper::Sweeper(Requester& requester, const SweepSettings& settings)
    : surveyor(requester,
               [&] {
                 SweepOptions options = settings.sweep;
                 const ChannelOptions chosen = settings.tool.applied_to(
                     {.timeout = options.timeout, .retries = options.retries});
                 options.timeout = chosen.timeout;
                 options.retries = chosen.retries;
                 return options;
               }()),
      names_(settings.names) {}

Result<Survey> Sweeper::discover() {
  auto survey = run("discovering", madloom::discover(surveyor));
  if (survey) names_.apply_to(survey->topology);
  return survey;
}

Task<> Sweeper::show_progress(std::string_view activity) {
  if (!is_capable_terminal(STDERR_FILENO)) co_return;
  constexpr Duration interval = 250ms;
  StatusLine line;
  const std::uint64_t replies_before = surveyor.answered_count();
  const std::uint64_t timeouts_before = surveyor.timeout_count();
  // The port's clock may be virtual, and the user's is not.
  for (const TimePoint start = Clock::now();;) {
    co_await surveyor.requester().sleep_for(interval);
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    if (elapsed < interval) continue;
    line.show(fmt::format("{}: {} replies, {} timeouts, {:.1f} s", activity,
                          surveyor.answered_count() - replies_before,
                          surveyor.timeout_count() - timeouts_before, elapsed.count()));
  }
}

int with_sweeper(const SweepSettings& settings, const std::function<int(Sweeper&)>& work) {
  return with_client(settings.tool, [&](Client& client) {
    Sweeper sweeper(client, settings);
    return work(sweeper);
  });
}

Result<Topology> load_saved(const std::string& source, const NameMap& names) {
  auto topology = load_topology(source);
  if (!topology) return topology;
  show_warnings(topology->warnings);
  names.apply_to(*topology);
  return topology;
}

Table::Colour output_colour() {
  const char* const refusal = std::getenv("NO_COLOR");
  const bool is_wanted = refusal == nullptr || *refusal == '\0';
  return is_wanted && is_capable_terminal(STDOUT_FILENO) ? Table::Colour::on : Table::Colour::off;
}

int warn_of(std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    report({{}, fmt::format("{}: {}", finding.kind, to_string(finding))});
  }
  return findings.empty() ? exit_clean : exit_incomplete;
}

int print_findings(std::span<const Finding> findings, std::string_view format,
                   std::string_view all_clear) {
  const int status = findings.empty() ? exit_clean : exit_incomplete;
  if (format == "json") {
    return print_data(fmt::format("{{\n  \"findings\": {}\n}}\n", to_json(findings)), status);
  }
  if (findings.empty()) return report({{}, std::string(all_clear)}, status);
  Table table({{.heading = "FINDING", .is_alarming = true}, {"WHERE AND WHAT"}});
  for (const Finding& finding : findings) table << finding.kind << to_string(finding);
  return print_data(table.text(output_colour()), status);
}

}  // namespace madloom::cli
