#include <array>
#include <csignal>
#include <cstdio>

#include <fcntl.h>
#include <grp.h>

#include "madloom/cli/commands.hpp"
#include "madloom/cli/sim/simulator.hpp"

namespace madloom::cli {
namespace {

/// Takes control commands from the terminal.
class Console {
 public:
  Console(Simulator& simulator, FileDescriptor terminal)
      : terminal_(std::move(terminal)),
        script_(simulator.interpreter(), show),
        watch_(simulator.loop().watch(terminal_.get(), [this] { read_line(); })) {
    // Once the job is in the background, a read fails where it would have stopped the fabric.
    std::signal(SIGTTIN, SIG_IGN);
    prompt();
  }

 private:
  static void prompt() { std::fputs("sim> ", stderr); }

  static void show(const Result<control::Output>& result) {
    std::fputs("\r", stderr);
    const auto shown =
        result.and_then([](const control::Output& output) { return print(output.text); });
    if (!shown) report(shown.error());
    prompt();
  }

  // A terminal gives at most one line a read.
  void read_line() {
    std::array<char, 4096> line{};
    const ssize_t size = ::read(terminal_.get(), line.data(), line.size());
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0) {
      watch_ = EventLoop::Watch();
      return;
    }
    const auto queued = script_.append({{std::string(line.data(), size)}});
    if (!queued) show(fail(queued.error()));
  }

  FileDescriptor terminal_;
  control::Script script_;
  EventLoop::Watch watch_;
};

void announce(Simulator& simulator) {
  if (const OpenSm* opensm = simulator.opensm())
    report({{}, "OpenSM's log is " + opensm->log_path()});
  if (auto printed = print("ready\n"); !printed) report(printed.error());
  if (::tcgetpgrp(STDIN_FILENO) != ::getpgrp()) return;
  // Opened anew, because the loop makes it non-blocking and stdin is the shell's too.
  FileDescriptor terminal(::open("/dev/tty", O_RDONLY | O_CLOEXEC));
  if (terminal) simulator.keep(std::make_shared<Console>(simulator, std::move(terminal)));
}

int run_serve(Simulator::Options& options) {
  const auto socket = socket_path(options.socket);
  if (!socket) return report(socket.error());
  options.socket = *socket;
  return Simulator::run(options, announce);
}

}  // namespace

void add_sim_serve(Command sim) {
  Command command = sim.subcommand("serve", "Serve a fabric until it is told to stop");
  auto& options = command.state<Simulator::Options>();
  add_fabric_options(command, options.fabric);
  add_socket_option(command, options.socket);
  const auto parse_group = [&options](const std::string& name) -> Result<void> {
    const group* entry = ::getgrnam(name.c_str());
    if (entry == nullptr)
      return fail(std::errc::invalid_argument, "there is no group \"{}\"", name);
    options.group = entry->gr_gid;
    return {};
  };
  command.option("--group", "NAME", parse_group,
                 "let this group's members attach; needs a --socket that they can reach");
  command.examples({"madloom sim serve cluster.topo --sm opensm",
                    "madloom sim serve fat-tree:8 --socket ./fabric.sock --timing realistic"});
  command.runs([&options] { return run_serve(options); });
}

}  // namespace madloom::cli
