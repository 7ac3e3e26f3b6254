#include <csignal>

#include <poll.h>
#include <sys/prctl.h>

#include "madloom/base/text.hpp"
#include "madloom/base/time.hpp"
#include "madloom/cli/commands.hpp"
#include "madloom/cli/sim/attachment.hpp"
#include "madloom/cli/sim/locations.hpp"
#include "madloom/cli/sim/processes.hpp"
#include "madloom/cli/sim/sysfs_mirror.hpp"

namespace madloom::cli {
namespace {

constexpr int sysfs_interval_ms = 100;
// How long a program may take to obey a signal to stop, when the fabric is stopping for it.
constexpr std::chrono::seconds stop_grace(5);

struct ExecOptions {
  std::string socket;
  AttachOptions attach;
  pid_t guarded_for = 0;  // The server that started this process, if one did.
  std::string state_folder;
};

/// Runs the command as a child, for when there is work to do beside it or after it.
class Supervisor {
 public:
  Supervisor(const ExecOptions& options, const RemoteHost& host) : options_(options) {
    if (!options.attach.sysfs.empty()) sysfs_.emplace(host, options.attach.sysfs);
  }

  int run() {
    const auto signals = take_over_signals();
    if (!signals) return report(signals.error());
    std::optional<Descendants> descendants;
    if (is_guard()) {
      descendants.emplace();
      ::prctl(PR_SET_PDEATHSIG, SIGCHLD);
    }
    if (auto written = sysfs_ ? sysfs_->update() : Result<void>(); !written)
      return report(written.error());
    const auto child = spawn(options_.attach.command);
    if (!child) return report(child.error(), status_of_failed_start(child.error()));
    // The command stays in its job. The guard leaves, so that it can tidy up after a killed job.
    // It leaves the session too, or the kernel would take it for a shell that can resume the job.
    if (is_guard()) ::setsid();

    const int status = wait_for(*child, *signals);
    descendants.reset();
    if (is_orphan()) const TemporaryFolder left_behind(options_.state_folder);
    return status == exit_clean && sysfs_failed_ ? exit_failed : status;
  }

 private:
  bool is_guard() const { return options_.guarded_for != 0; }
  bool is_orphan() const { return is_guard() && ::getppid() != options_.guarded_for; }

  int wait_for(pid_t child, const FileDescriptor& signals) {
    TimePoint kill_at = never;
    while (!is_orphan()) {
      pollfd watched{signals.get(), POLLIN, 0};
      ::poll(&watched, 1, sysfs_ || kill_at != never ? sysfs_interval_ms : -1);
      while (const auto signal = read_signal(signals)) {
        if (signal->number == SIGCHLD || signal->from_terminal) continue;
        ::kill(child, signal->number);
        if (is_guard() && signal->number == SIGTERM)
          kill_at = std::min(kill_at, Clock::now() + stop_grace);
      }
      if (Clock::now() >= kill_at) ::kill(child, SIGKILL);
      while (const auto ended = reap_child()) {
        if (ended->process == child) return ended->status;
      }
      update_sysfs();
    }
    return exit_failed;
  }

  void update_sysfs() {
    const auto written = sysfs_ ? sysfs_->update() : Result<void>();
    if (written) return;
    report({written.error().code, fmt::format("{} is no longer kept current: {}",
                                              options_.attach.sysfs, written.error().message)});
    sysfs_.reset();
    sysfs_failed_ = true;
  }

  const ExecOptions& options_;
  std::optional<SysfsMirror> sysfs_;
  bool sysfs_failed_ = false;
};

int run_exec(const ExecOptions& options) {
  const auto socket = socket_path(options.socket);
  if (!socket) return report(socket.error());
  RemoteAddress address{*socket, options.attach.host_lines()};
  if (address.host.empty()) address.host = RemoteAddress::from_environment().host;

  const auto host = RemoteHost::connect(address);
  if (!host) return report(host.error());
  if (const auto adapters = host->adapters(); !adapters) {
    const std::errc code = adapters.error().code;
    return report(adapters.error(), code == std::errc::io_error || code == std::errc::protocol_error
                                        ? exit_failed
                                        : exit_bad_input);
  }
  if (auto attached = attach_environment(address); !attached) return report(attached.error());

  if (options.guarded_for != 0 || !options.attach.sysfs.empty())
    return Supervisor(options, *host).run();
  const Error error = replace_process(options.attach.command);
  return report(error, status_of_failed_start(error));
}

}  // namespace

void add_sim_exec(Command sim) {
  Command command = sim.subcommand("exec", "Run a program on a served fabric");
  auto& options = command.state<ExecOptions>();
  add_socket_option(command, options.socket);
  add_attach_options(command, options.attach);
  const auto parse_guard = [&options](const std::string& text) {
    options.guarded_for =
        static_cast<pid_t>(parse_number(text.substr(0, text.find(':'))).value_or(0));
    options.state_folder = text.substr(text.find(':') + 1);
    return ::getppid() == options.guarded_for
               ? Result<void>()
               : fail(std::errc::invalid_argument, "that is not this process's parent");
  };
  command.option("--guard", "PID:FOLDER", parse_guard, "").hidden();
  command.examples({"madloom sim exec -- ibnetdiscover",
                    "madloom sim exec --host 'host00003 mlx5_0' -- ibping -S"});
  command.runs([&options] { return run_exec(options); });
}

}  // namespace madloom::cli
