#include "madloom/cli/sweep.hpp"

#include <unistd.h>

#include "madloom/cli/inputs.hpp"
#include "madloom/cli/terminal.hpp"
#include "madloom/client/client.hpp"
#include "madloom/survey/discovery.hpp"
#include "madloom/survey/forwarding.hpp"

namespace madloom::cli {

void add_sweep_options(Command& command, SweepSettings& settings,
                       const std::vector<std::string>& formats) {
  add_name_map_option(command, settings.names);
  add_tool_options(command, settings.tool, formats);
  command
      .number("-o,--window", settings.sweep.max_window, 1, 1024,
              fmt::format("the most SMPs on the wire (default: {})", settings.sweep.max_window))
      .number("-y,--m-key", settings.sweep.m_key, 0, UINT64_MAX, "the M_Key of the SMPs");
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

Result<Survey> Sweeper::discover() { return named(madloom::discover(surveyor)); }

Result<Survey> Sweeper::discover_route(Lid from, Lid to) {
  return named(madloom::discover_route(surveyor, from, to));
}

Result<Survey> Sweeper::named(Task<Result<Survey>> discovery) {
  auto survey = run("discovering", std::move(discovery));
  if (survey) names_.apply_to(survey->topology);
  return survey;
}

Task<> Sweeper::show_progress(std::string_view activity) {
  if (!is_capable_terminal(STDERR_FILENO)) co_return;
  constexpr Duration interval = std::chrono::milliseconds(250);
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

}  // namespace madloom::cli
