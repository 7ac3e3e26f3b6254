#include <ctime>

#include <fmt/chrono.h>

#include "madloom/cli/commands.hpp"
#include "madloom/cli/inputs.hpp"
#include "madloom/cli/tool.hpp"
#include "madloom/client/client.hpp"
#include "madloom/client/subscription.hpp"
#include "madloom/survey/events.hpp"
#include "madloom/wire/attribute_text.hpp"

namespace madloom::cli {
namespace {

struct WatchOptions {
  ToolOptions tool;
  NameMap names;
  std::optional<std::uint64_t> count;
  Duration duration{};
};

std::string timestamp(Duration age) {
  const auto then = std::chrono::system_clock::now() - age;
  const auto milliseconds = then.time_since_epoch() / std::chrono::milliseconds(1) % 1000;
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(then)),
                     milliseconds);
}

class Watcher {
 public:
  Watcher(const WatchOptions& options, Client& client)
      : options_(options), client_(client), namer_(client.sa, options.names) {}

  int run() {
    const auto subscription = client_.run(Subscription::start(client_.sa));
    if (!subscription) return report(subscription.error());
    if (const auto named = client_.run(namer_.load()); !named) {
      report({{}, "some ports will have no names: " + named.error().message});
    }
    TaskGroup tasks(client_);
    tasks.spawn(watch_for_interrupt(client_, tasks));
    tasks.spawn(show_events(**subscription, tasks));
    if (options_.duration != Duration::zero()) tasks.spawn(end_in_time(tasks));
    report({{}, "subscribed; waiting for notices"});
    auto ran = client_.run(tasks.join());
    // Or a loss in the last seconds would pass for a quiet fabric.
    if (ran && wants_more()) ran = client_.run((*subscription)->check());
    show_backlog(**subscription);
    if (!ran) return report(ran.error());
    // The destructor unsubscribes without waiting for an SA that may be gone.
    return status_;
  }

 private:
  Task<> end_in_time(TaskGroup& tasks) {
    co_await client_.sleep_for(options_.duration);
    tasks.cancel();
  }

  bool wants_more() const { return shown_ != options_.count && status_ != exit_failed; }

  Task<> show_events(Subscription& subscription, TaskGroup& tasks) {
    while (wants_more()) {
      unshown_ = co_await subscription.next();
      std::optional<FabricEvent> event;
      if (unshown_->notice) event = co_await namer_.look_into(*unshown_->notice);
      show(*std::exchange(unshown_, std::nullopt), event);
    }
    tasks.cancel();
  }

  /// The SA has been told that these arrived. It is not asked for names, since it may be gone.
  void show_backlog(Subscription& subscription) {
    if (unshown_) show(*unshown_);
    while (const auto next = wants_more() ? subscription.poll() : std::nullopt) show(*next);
  }

  void show(const SubscriptionEvent& next, const std::optional<FabricEvent>& looked_into = {}) {
    const std::string time = timestamp(client_.now() - next.time);
    if (next.notice) {
      const FabricEvent event = looked_into ? *looked_into : namer_.explain(*next.notice);
      print_line(time, {event.kind, event.site, std::nullopt, event.message},
                 to_json(event.notice));
      ++shown_;
    } else {
      status_ = exit_incomplete;
      print_line(time, {.kind = "gap", .message = "notices may have been missed: " + next.gap},
                 "null");
    }
  }

  void print_line(std::string_view time, const Finding& event, std::string_view notice) {
    status_ = print_data(options_.tool.format == "json"
                             ? fmt::format("{{\"time\": \"{}\", {}, \"notice\": {}}}\n", time,
                                           json_members(event), notice)
                             : fmt::format("{}  {:14}  {}\n", time, event.kind, to_string(event)),
                         status_);
  }

  const WatchOptions& options_;
  Client& client_;
  EventNamer namer_;
  std::optional<SubscriptionEvent> unshown_;  // While its port's name is looked up.
  std::uint64_t shown_ = 0;
  int status_ = exit_clean;
};

}  // namespace

void add_watch(Command program) {
  Command command = program.subcommand("watch", "Print the SA's notices as they come");
  auto& options = command.state<WatchOptions>();
  command.number("-c,--count", options.count, 1, UINT64_MAX, "stop after N notices")
      .option("--for", "TIME", time_parser(options.duration), "stop after this many seconds");
  add_name_map_option(command, options.names);
  add_tool_options(command, options.tool);
  command.examples({"madloom watch", "madloom watch --format json --for 1h >> notices.jsonl"});
  command.runs([&options] {
    if (!options.tool.sim.empty() && options.duration == Duration::zero()) {
      return report({{}, "time is virtual with --sim, so only a watch with --for ends"},
                    exit_bad_input);
    }
    return with_client(options.tool,
                       [&](Client& client) { return Watcher(options, client).run(); });
  });
}

}  // namespace madloom::cli
