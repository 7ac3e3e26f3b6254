#include "madloom/cli/sim/simulator.hpp"

#include <csignal>

#include <sys/stat.h>

#include "madloom/topology/load.hpp"

namespace madloom::cli {

int Simulator::run(const Options& options, const std::function<void(Simulator&)>& on_ready) {
  auto topology = load_topology(options.fabric.topology);
  if (!topology) return report(topology.error(), exit_bad_input);
  for (const std::string& warning : topology->warnings) report({{}, "warning: " + warning});
  auto signals = take_over_signals();
  if (!signals) return report(signals.error());
  auto folder = TemporaryFolder::create();
  if (!folder) return report(folder.error());

  Simulator simulator(options, std::move(*topology), std::move(*folder), std::move(*signals));
  const Descendants descendants;
  return simulator.serve(on_ready);
}

Simulator::Simulator(const Options& options, Topology topology, TemporaryFolder folder,
                     FileDescriptor signals)
    : options_(options),
      folder_(std::move(folder)),
      socket_(options.socket.empty() ? folder_.path() + "/fabric.sock" : options.socket),
      signals_(std::move(signals)),
      fabric_(std::move(topology), options.fabric.options()),
      script_(interpreter_, std::bind_front(&Simulator::show_script_result, this)),
      signal_watch_(loop_.watch(signals_.get(), [this] { handle_signals(); })) {}

int Simulator::serve(const std::function<void(Simulator&)>& on_ready) {
  const auto first_host = find_host(fabric_, RemoteAddress::from_environment().host,
                                    *fabric_.network().find_end_port({}));
  if (!first_host)
    return report({first_host.error().code, "SIM_HOST: " + first_host.error().message},
                  exit_bad_input);
  const PortRef home = first_host->front().default_port->ref();
  if (const auto host = find_host(fabric_, options_.attach.host_lines(), home); !host) {
    return report(host.error(), exit_bad_input);
  }
  if (auto started = start_server(home); !started) return report(started.error());
  if (auto started = start_builtin_sm(home); !started)
    return report(started.error(), exit_bad_input);

  if (auto read = script_.append(fabric_.network().topology().commands); !read)
    return report(read.error(), exit_bad_input);
  fabric_.run();
  if (status_) return *status_;
  if (builtin_sm_) {
    for (const std::string& warning : builtin_sm_->warnings()) report({{}, "warning: " + warning});
  }

  const auto become_ready = [this, &on_ready] {
    is_ready_ = true;
    if (!options_.attach.command.empty()) start_command();
    if (on_ready) on_ready(*this);
  };
  if (auto started = start_sm(home, become_ready); !started) return report(started.error());
  if (auto served = server_->run(); !served) return report(served.error());
  if (!status_ && command_ != 0)
    return report({{}, "the fabric was stopped before the command ended"});
  return status_.value_or(exit_clean);
}

Result<void> Simulator::start_server(PortRef home) {
  raise_file_limit();  // Each client costs two.
  if (options_.group) {
    // Members put their OpenSM's files here, and may not remove each other's.
    auto shared =
        share_with(*options_.group, folder_.path(), S_IRWXU | S_IRWXG | S_ISGID | S_ISVTX);
    if (!shared) return shared;
  }
  auto server = Server::start(
      interpreter_, loop_,
      {.socket_path = socket_,
       .state_folder = folder_.path(),
       .group = options_.group,
       .default_host = home,
       .pcap_path = options_.fabric.pcap,
       .sm_is_starting =
           [this] {
             if (std::exchange(builtin_sm_, nullptr))
               tell("another subnet manager has started, so the built-in one steps aside");
           },
       .tell = std::bind_front(&Simulator::tell, this)});
  if (!server) return fail(server.error());
  server_ = std::move(*server);
  return {};
}

Result<void> Simulator::start_builtin_sm(PortRef home) {
  BuiltinSm::add_refusing_commands(interpreter_);
  if (options_.fabric.sm != "builtin") return {};
  auto sm = BuiltinSm::start(interpreter_, home);
  if (!sm) return fail(sm.error());
  builtin_sm_ = std::move(*sm);
  return {};
}

Result<void> Simulator::start_sm(PortRef home, const std::function<void()>& on_ready) {
  if (options_.fabric.sm != "opensm") {
    on_ready();
    return {};
  }
  const hardware::Port& port = fabric_.network()[home];
  if (port.state() == PortState::down) {
    return fail(std::errc::network_down, "OpenSM cannot run on {}: its link is down",
                name_of(port));
  }
  auto opensm =
      OpenSm::start(loop_, {socket_, folder_.path(), &port, options_.fabric.opensm_arguments},
                    {on_ready, [this](const std::string& log) {
                       finish(report({{}, "OpenSM could not bring the subnet up:" + log}));
                     }});
  if (!opensm) return fail(opensm.error());
  opensm_ = std::move(*opensm);
  return {};
}

void Simulator::start_command() {
  const auto child =
      guarded(options_.attach, socket_, folder_.path()).and_then([](const auto& line) {
        return spawn(line);
      });
  if (!child) return finish(report(child.error()));
  command_ = *child;
}

// Stdout belongs to the command, or to the word "ready".
void Simulator::show_script_result(const Result<control::Output>& result) {
  if (!result) return finish(report(result.error(), exit_bad_input));
  standard_error_.write(result->text);
}

void Simulator::tell(std::string_view message) {
  standard_error_.write(fmt::format("madloom: {}\n", message));
}

void Simulator::handle_signals() {
  while (const auto signal = read_signal(signals_)) {
    if (signal->number == SIGCHLD) continue;
    if (opensm_ && !is_ready_)
      report({{}, "stopped before the subnet was up:" + opensm_->last_words()});
    if (command_ == 0)
      return finish(options_.attach.command.empty() ? exit_clean : 128 + signal->number);
    // The command decides what a signal means, and the fabric lasts until it has.
    if (!signal->from_terminal) ::kill(command_, signal->number);
  }
  while (const auto ended = reap_child()) handle_exit(*ended);
}

void Simulator::handle_exit(ChildExit ended) {
  if (ended.process == command_) return finish(ended.status);
  if (!opensm_ || ended.process != opensm_->process()) return;
  // A fabric works on without its SM, and killing that is how a failover is tested.
  if (is_ready_) {
    tell(fmt::format("OpenSM has ended, with status {}", ended.status));
    return;
  }
  const bool is_missing = ended.status == 127;
  finish(report(
      {{},
       fmt::format("OpenSM ended before the subnet was up:{}{}", opensm_->last_words(),
                   is_missing ? "\nPut opensm on the PATH. Unpack Debian's package rather than "
                                "install it, which starts a subnet manager on the real fabric."
                              : "")}));
}

void Simulator::finish(int status) {
  if (!status_) status_ = status;
  if (server_) server_->stop();
}

}  // namespace madloom::cli
