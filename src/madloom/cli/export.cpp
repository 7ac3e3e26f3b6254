#include <csignal>
#include <cstdlib>

#include <dlfcn.h>
#include <unistd.h>

#include "madloom/base/text.hpp"
#include "madloom/cli/commands.hpp"
#include "madloom/cli/inputs.hpp"
#include "madloom/cli/sim/locations.hpp"
#include "madloom/cli/sweep.hpp"
#include "madloom/http/metrics_site.hpp"
#include "madloom/survey/exporter.hpp"

namespace madloom::cli {
namespace {

using HttpServer = decltype(&madloom_serve_metrics);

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

Result<HttpServer> load_http_server() {
  const auto folder = private_folder();
  if (!folder) return fail(folder.error());
  void* module = ::dlopen((*folder + "/http.so").c_str(), RTLD_NOW);
  void* entry = module == nullptr ? nullptr : ::dlsym(module, "madloom_serve_metrics");
  if (entry != nullptr) return reinterpret_cast<HttpServer>(entry);
  return fail(std::errc::no_such_file_or_directory, "cannot load the HTTP server: {}", ::dlerror());
}

int serve_metrics(HttpServer serve, Endpoint endpoint, SharedSweep& sweeps) {
  std::string failure = "cannot listen on " + endpoint.text();
  const auto on_listening = [&](int port) {
    endpoint.port = port;
    report({{}, fmt::format("serving http://{}/metrics", endpoint.text())});
    failure = "cannot accept connections";
  };
  errno = serve({endpoint.host, endpoint.port, on_listening, [&] { return sweeps.get(); }});
  return report(fail_with_errno(failure).value());
}

int run_export(const ExportOptions& options, Sweeper& sweeper) {
  // It has nothing to finish, and being stopped is its normal end.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { _exit(exit_clean); });
  const auto serve = load_http_server();
  if (!serve) return report(serve.error());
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
  return serve_metrics(*serve, options.listen, sweeps);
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
