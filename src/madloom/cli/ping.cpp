#include "madloom/client/ping.hpp"

#include <climits>
#include <csignal>

#include <unistd.h>

#include "madloom/base/json_string.hpp"
#include "madloom/base/text.hpp"
#include "madloom/cli/commands.hpp"
#include "madloom/cli/tool.hpp"
#include "madloom/client/client.hpp"
#include "madloom/client/describe.hpp"
#include "madloom/client/redirect.hpp"
#include "madloom/wire/assignment.hpp"

namespace madloom::cli {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

struct PingOptions {
  ToolOptions tool;
  std::string target;
  std::optional<std::uint64_t> count;
  std::optional<unsigned> gid_index;
  unsigned interval_ms = 1000;
  bool serve = false;
};

/// A LID, or a GID with no LID.
Result<Address> parse_target(const std::string& text) {
  if (const auto gid = parse_gid(text)) return Address{.grh = GlobalRoute{*gid}};
  const auto lid = parse_number(text);
  if (lid && *lid >= 1 && *lid <= raw(max_unicast_lid)) return Address{static_cast<Lid>(*lid)};
  return fail(std::errc::invalid_argument, "\"{}\" is neither a LID from 1 to {} nor a GID",
              printable(text), raw(max_unicast_lid));
}

/// Only Ethernet delivers by GID alone. Elsewhere the SA knows the LID.
Result<Address> resolve(Client& client, Address target, std::optional<unsigned> gid_index) {
  const auto status = client.port_status();
  if (!status) return fail(status.error());
  if (target.grh && (*status)->link_layer == LinkLayer::ethernet) {
    target.grh->gid_index = static_cast<std::uint8_t>(gid_index.value_or(0));
    return target;
  }
  if (gid_index) {
    return fail(std::errc::invalid_argument, "--gid-index is for pinging a GID from a RoCE port");
  }
  if (!target.grh) return client.address_of(target.lid);
  return client.run(address_of_gid(client, target.grh->gid, client.sa.channel().options()));
}

class Pinger {
 public:
  Pinger(const PingOptions& options, Client& client, const Address& to)
      : options_(options),
        client_(client),
        to_(to),
        channel_(client, options.tool.applied_to({.retries = 0})) {}

  int run() {
    TaskGroup tasks(client_);
    tasks.spawn(watch_for_interrupt(client_, tasks));
    tasks.spawn(send_all(tasks));
    if (const auto ran = client_.run(tasks.join()); !ran) return report(ran.error());
    if (failure_) return report(*failure_);
    const int status = answered_ == 0      ? exit_failed
                       : answered_ < sent_ ? exit_incomplete
                                           : exit_clean;
    return print_data(summary(), status);
  }

 private:
  bool is_json() const { return options_.tool.format == "json"; }

  Task<> send_all(TaskGroup& tasks) {
    for (TimePoint next = client_.now(); !failure_ && sent_ != options_.count;) {
      co_await client_.scheduler().sleep_until(next);
      next = client_.now() + std::chrono::milliseconds(options_.interval_ms);
      auto pinging = ping(channel_, to_);
      record(co_await pinging);
    }
    tasks.cancel();
  }

  void record(const Result<Pong>& pong) {
    ++sent_;
    if (!pong) {
      const std::errc code = pong.error().code;
      // Silence may pass, and a server may start. A port that cannot send stays so.
      if (code == std::errc::timed_out || code == std::errc::connection_refused) {
        report(pong.error());
      } else {
        failure_ = pong.error();
      }
      return;
    }
    const Milliseconds time = pong->round_trip;
    shortest_ = answered_++ == 0 ? time : std::min(shortest_, time);
    longest_ = std::max(longest_, time);
    total_ += time;
    host_ = pong->host;
    if (is_json()) return;
    const auto printed = print(fmt::format("Pong from {} ({}): {:.3f} ms\n", printable(host_),
                                           to_string(to_), time.count()));
    if (!printed) failure_ = printed.error();
  }

  std::string summary() const {
    std::string text = is_json() ? fmt::format(R"({{"sent": {}, "answered": {})", sent_, answered_)
                                 : fmt::format("{} sent, {} answered", sent_, answered_);
    if (answered_ > 0) {
      const double mean = total_.count() / static_cast<double>(answered_);
      text += is_json() ? fmt::format(R"(, "host": {}, "min_ms": {}, "mean_ms": {}, "max_ms": {})",
                                      json_string(host_), shortest_.count(), mean, longest_.count())
                        : fmt::format("; min {:.3f}, mean {:.3f}, max {:.3f} ms", shortest_.count(),
                                      mean, longest_.count());
    }
    return text + (is_json() ? "}\n" : "\n");
  }

  const PingOptions& options_;
  Client& client_;
  Address to_;
  Channel channel_;
  std::uint64_t sent_ = 0;
  std::uint64_t answered_ = 0;
  Milliseconds shortest_{};
  Milliseconds longest_{};
  Milliseconds total_{};
  std::string host_;
  std::optional<Error> failure_;
};

int serve(Client& client) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  if (gethostname(host.data(), host.size() - 1) != 0) {
    return report(fail_with_errno("cannot read the host's name").value());
  }
  const auto server = serve_ping(client, host.data());
  if (!server) return report(server.error());
  const auto status = client.port_status();
  if (!status) return report(status.error());
  const PortStatus& port = **status;
  const std::string where =
      fmt::format("answering pings on {} port {}: LID {}, GID {}", port.adapter_name, port.number,
                  raw(port.lid), to_string(port.gid));
  report({{}, where});
  const auto ran = client.run_until(never);
  return ran ? exit_clean : report(ran.error());
}

int run_ping(const PingOptions& options) {
  if (options.serve == !options.target.empty() ||
      (options.serve && (options.count || options.gid_index))) {
    return report({{}, "give either a LID or GID to ping, or --serve"}, exit_bad_input);
  }
  if (!options.tool.sim.empty() && options.serve) {
    return report({{}, "nobody else can reach a fabric made with --sim: serve inside `sim run`"},
                  exit_bad_input);
  }
  if (!options.tool.sim.empty() && !options.count) {
    return report({{}, "time is virtual with --sim, so only a ping with -c ends"}, exit_bad_input);
  }
  if (options.serve) {
    // A server has nothing to finish, and being stopped is its normal end.
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { _exit(exit_clean); });
    return with_client(options.tool, serve);
  }
  const auto target = parse_target(options.target);
  if (!target) return report(target.error(), exit_bad_input);
  return with_client(options.tool, [&](Client& client) {
    const auto to = resolve(client, *target, options.gid_index);
    return to ? Pinger(options, client, *to).run() : report(to.error());
  });
}

}  // namespace

void add_ping(Command program) {
  Command command = program.subcommand("ping", "Ping a port, or answer pings, as ibping does");
  auto& options = command.state<PingOptions>();
  command.option("TARGET", "", options.target, "a LID, or a GID: a RoCE port has no LID")
      .number("-c,--count", options.count, 1, UINT64_MAX, "stop after N pings")
      .number("-i,--interval", options.interval_ms, 0, 3'600'000,
              "milliseconds between pings (default: 1000)")
      .number("--gid-index", options.gid_index, 0, UINT8_MAX,
              "which GID of a RoCE port sends (default: 0)")
      .flag("-S,--serve", options.serve, "answer pings until stopped");
  add_tool_options(command, options.tool);
  command.examples(
      {"madloom ping --serve", "madloom ping 7 -c 3", "madloom ping fe80::ff:fe00:2 -C rxe0"});
  command.runs([&options] { return run_ping(options); });
}

}  // namespace madloom::cli
