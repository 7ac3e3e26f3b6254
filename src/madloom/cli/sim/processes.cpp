#include "madloom/cli/sim/processes.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <iterator>

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "madloom/base/argument_vector.hpp"
#include "madloom/base/text.hpp"

namespace madloom::cli {
namespace {

// The limit that the program was started with. Programs that use select() need it low.
rlimit inherited_file_limit() {
  static const rlimit inherited = [] {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    return limit;
  }();
  return inherited;
}

std::vector<pid_t> children() {
  std::ifstream list(fmt::format("/proc/self/task/{}/children", ::getpid()));
  return {std::istream_iterator<pid_t>(list), {}};
}

Failure cannot_run(const std::string& program) {
  return fail_with_errno("cannot run " + printable(program));
}

}  // namespace

int status_of_failed_start(const Error& error) {
  return error.code == std::errc::no_such_file_or_directory ? 127 : 126;
}

Result<pid_t> spawn(std::vector<std::string> command, const SpawnOptions& options) {
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_t actions;
  sigset_t none;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawn_file_actions_init(&actions);
  ::sigemptyset(&none);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, options.output < 0
                                              ? POSIX_SPAWN_SETSIGMASK
                                              : POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  if (options.output >= 0) {
    ::posix_spawn_file_actions_adddup2(&actions, options.output, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, options.output, STDERR_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, command.front().c_str(), &actions, &attributes,
                                   argument_vector(command).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error == 0) {
    const rlimit limit = inherited_file_limit();
    ::prlimit(child, RLIMIT_NOFILE, &limit, nullptr);
    return child;
  }
  errno = error;
  return cannot_run(command.front());
}

Error replace_process(std::vector<std::string> command) {
  ::execvp(command.front().c_str(), argument_vector(command).data());
  return cannot_run(command.front()).value();
}

std::optional<ChildExit> reap_child() {
  int status = 0;
  const pid_t child = ::waitpid(-1, &status, WNOHANG);
  if (child <= 0) return std::nullopt;
  return ChildExit{child, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
}

Descendants::Descendants() : inherited_(children()) { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

// Each child that dies leaves its own children to us, for the next round.
Descendants::~Descendants() {
  for (bool killed = true; std::exchange(killed, false);) {
    for (const pid_t child : children()) {
      if (std::ranges::count(inherited_, child) > 0 || ::kill(child, SIGKILL) != 0) continue;
      killed = ::waitpid(child, nullptr, 0) == child || killed;
    }
  }
}

void raise_file_limit() {
  const rlimit raised{inherited_file_limit().rlim_max, inherited_file_limit().rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &raised);
}

Result<FileDescriptor> take_over_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
    // Under nohup a hang-up stays ignored. A blocked signal would be queued all the same.
    struct sigaction inherited {};
    ::sigaction(number, nullptr, &inherited);
    if (number != SIGHUP || inherited.sa_handler != SIG_IGN) ::sigaddset(&signals, number);
  }
  std::signal(SIGCHLD, SIG_DFL);
  FileDescriptor descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor) return fail_with_errno("cannot watch for signals");
  // Blocked, where ignoring it would pass on to children.
  ::sigaddset(&signals, SIGPIPE);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  return descriptor;
}

std::optional<Signal> read_signal(const FileDescriptor& signals) {
  signalfd_siginfo info{};
  if (::read(signals.get(), &info, sizeof info) != sizeof info) return std::nullopt;
  return Signal{static_cast<int>(info.ssi_signo),
                info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP};
}

}  // namespace madloom::cli
