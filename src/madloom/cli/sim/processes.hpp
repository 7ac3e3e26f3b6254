#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/base/result.hpp"

namespace madloom::cli {

/// A shell's statuses for a command that could not be started.
int status_of_failed_start(const Error& error);

struct SpawnOptions {
  int output = -1;  ///< If given, the child's stdout and stderr. It then has no stdin and no
                    ///< terminal's signals.
};

/// Starts a program from the PATH, with no signal blocked.
Result<pid_t> spawn(std::vector<std::string> command, const SpawnOptions& options = {});

/// Becomes that program. It returns only if it cannot.
Error replace_process(std::vector<std::string> command);

struct ChildExit {
  pid_t process = 0;
  int status = 0;  ///< As a shell gives it: 128 and the signal's number, if one killed it.
};

/// A child that has ended, if there is one.
std::optional<ChildExit> reap_child();

/// Answers for every process that this one starts from now on, and for all that those start.
class Descendants {
 public:
  /// Orphans among them become this process's children.
  Descendants();
  Descendants(const Descendants&) = delete;
  Descendants& operator=(const Descendants&) = delete;
  /// Kills them, and waits until they are gone.
  ~Descendants();

 private:
  std::vector<pid_t> inherited_;  // A shell's, such as the reader in `madloom > >(sort)`.
};

/// Allows this process as many descriptors as it may have. Its children keep the old limit.
void raise_file_limit();

/// Blocks SIGCHLD and the signals that ask a program to stop, and gives a descriptor for them.
/// From then on a write to a closed pipe fails, and does not end the process.
Result<FileDescriptor> take_over_signals();

struct Signal {
  int number = 0;
  bool from_terminal = false;  ///< Then the whole foreground job has got it.
};

std::optional<Signal> read_signal(const FileDescriptor& signals);

}  // namespace madloom::cli
