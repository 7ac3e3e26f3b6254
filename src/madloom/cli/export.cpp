#include <csignal>
#include <cstdlib>

#include <httplib.h>
#include <unistd.h>

#include "madloom/base/text.hpp"
#include "madloom/cli/commands.hpp"
#include "madloom/cli/inputs.hpp"
#include "madloom/cli/sweep.hpp"
#include "madloom/survey/exporter.hpp"

namespace madloom::cli {
namespace {

/// A scrape that has to wait for a thread misses the sweep under way.
constexpr std::size_t scrapes_at_once = 64;

struct Endpoint {
  std::string host = "127.0.0.1";
  int port = 9683;

  std::string text() const {
    return host.find(':') == std::string::npos ? fmt::format("{}:{}", printable(host), port)
                                               : fmt::format("[{}]:{}", printable(host), port);
  }
};

struct ExportOptions {
  SweepSettings settings;
  Endpoint listen;
  Duration refresh = ExporterOptions{}.refresh_interval;
};

Result<void> parse_endpoint(Endpoint& endpoint, std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto port = parse_number(text.substr(colon + 1));
  std::string_view host = colon == std::string_view::npos ? "" : text.substr(0, colon);
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  if (!port || *port > UINT16_MAX || (!is_bracketed && host.find(':') != std::string_view::npos)) {
    return fail(std::errc::invalid_argument,
                "expected ADDRESS:PORT, such as 0.0.0.0:9683 or [::1]:9683, not \"{}\"", text);
  }
  if (is_bracketed) host = host.substr(1, host.size() - 2);
  if (!host.empty()) endpoint.host = host;
  endpoint.port = static_cast<int>(*port);
  return {};
}

void answer(SharedSweep& sweeps, httplib::Response& response) {
  const SharedSweep::Text text = sweeps.get();
  // A provider sends from the shared text, where a body would be copied for each scrape.
  response.set_content_provider(
      text->size(), "text/plain; version=0.0.4; charset=utf-8",
      [text](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset + length <= text->size() && sink.write(text->data() + offset, length);
      });
}

int serve_metrics(Endpoint endpoint, SharedSweep& sweeps) {
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(scrapes_at_once); };
  server.set_payload_max_length(0);
  // The library's default would let a second exporter share the port unnoticed.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.Get("/metrics", [&](const auto&, auto& response) { answer(sweeps, response); });
  server.Get("/", [](const auto&, auto& response) {
    response.set_content("madloom export: the metrics are at /metrics\n", "text/plain");
  });

  errno = EADDRNOTAVAIL;  // A name that does not resolve sets none.
  const int port = endpoint.port == 0 ? server.bind_to_any_port(endpoint.host)
                   : server.bind_to_port(endpoint.host, endpoint.port) ? endpoint.port
                                                                       : -1;
  if (port < 0) return report(fail_with_errno("cannot listen on " + endpoint.text()).value());
  endpoint.port = port;
  report({{}, fmt::format("serving http://{}/metrics", endpoint.text())});
  server.listen_after_bind();
  return report(fail_with_errno("cannot accept connections").value());
}

int run_export(const ExportOptions& options, Sweeper& sweeper) {
  // It has nothing to finish, and being stopped is its normal end.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { _exit(exit_clean); });
  Exporter exporter(sweeper.surveyor, {options.refresh, options.settings.names});
  if (const auto found = sweeper.run("discovering", exporter.refresh()); !found) {
    // A link that is down may come up. Any other cause stays.
    report(found.error());
    if (found.error().code != std::errc::network_down) return exit_failed;
  }
  std::string last_problem;
  SharedSweep sweeps([&] {
    auto text = sweeper.surveyor.requester().run(exporter.scrape());
    // The port is gone for good, and only a new start can open another.
    if (!text) std::_Exit(report(text.error()));
    const std::string problem = exporter.last_error().value_or(Error{}).message;
    if (!problem.empty() && problem != last_problem) report({{}, problem});
    last_problem = problem;
    return std::move(*text);
  });
  return serve_metrics(options.listen, sweeps);
}

}  // namespace

void add_export(Command program) {
  Command command = program.subcommand("export", "Serve the fabric's counters to Prometheus");
  auto& options = command.state<ExportOptions>();
  command
      .option("--listen", "ADDRESS:PORT", std::bind_front(parse_endpoint, std::ref(options.listen)),
              fmt::format("where to serve (default: {})", options.listen.text()))
      .option("--refresh", "TIME", time_parser(options.refresh),
              "how long to reuse a topology (default: 5m)");
  add_sweep_options(command, options.settings, {"prometheus"});
  command.examples({"madloom export", "madloom export --listen 0.0.0.0:9683 --refresh 1m"});
  command.runs([&options] {
    return with_sweeper(options.settings, std::bind_front(run_export, std::cref(options)));
  });
}

}  // namespace madloom::cli
