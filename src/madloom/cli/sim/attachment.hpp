#pragma once

#include <string>
#include <vector>

#include "madloom/cli/command.hpp"
#include "madloom/ipc/remote_host.hpp"

// Putting a program on a served fabric.
namespace madloom::cli {

struct AttachOptions {
  std::vector<std::string> hosts;
  std::string sysfs;
  std::vector<std::string> command;

  /// As SIM_HOST holds them. Empty if none was given.
  std::string host_lines() const;
};

void add_attach_options(Command& command, AttachOptions& options);
void add_socket_option(Command& command, std::string& socket);

/// Sets this process's environment so that the programs that it starts use the fabric, and cannot
/// reach a real one through libibumad.
Result<void> attach_environment(const RemoteAddress& address);

/// The command line of a `sim exec` that runs a program for this process, and ends all that the
/// program started when the program ends, or when this process does. In that case it also removes
/// `state_folder`.
Result<std::vector<std::string>> guarded(const AttachOptions& options, const std::string& socket,
                                         const std::string& state_folder);

}  // namespace madloom::cli
