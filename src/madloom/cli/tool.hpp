#pragma once

#include <functional>
#include <optional>
#include <string>

#include "madloom/async/task_group.hpp"
#include "madloom/cli/command.hpp"
#include "madloom/port/mad_port.hpp"
#include "madloom/port/port_choice.hpp"

// What the commands that use a port have in common.
namespace madloom {
struct Client;
struct ChannelOptions;
}  // namespace madloom

namespace madloom::cli {

struct ToolOptions {
  PortChoice port;
  std::string sim;  ///< The topology of a private fabric, if one was asked for.
  std::string format;
  std::optional<unsigned> timeout_ms;
  std::optional<unsigned> retries;

  /// The defaults, with what the user chose instead.
  ChannelOptions applied_to(ChannelOptions defaults) const;
};

/// Declares -C, -P, --sim and --format. The first format is the default.
void add_port_options(Command& command, ToolOptions& options,
                      const std::vector<std::string>& formats = {"text", "json"});

/// Declares those, and --timeout and --retries.
void add_tool_options(Command& command, ToolOptions& options,
                      const std::vector<std::string>& formats = {"text", "json"});

/// Opens the chosen port and gives `work` a client on it. Returns the exit status: that of `work`,
/// or that of the reason why there is no port.
int with_client(const ToolOptions& options, const std::function<int(Client&)>& work);

/// Likewise, with the adapters of the host.
int with_adapters(const ToolOptions& options,
                  const std::function<int(const std::vector<Adapter>&)>& work);

/// Cancels the tasks on SIGINT or SIGTERM, so that the command can finish properly.
Task<> watch_for_interrupt(Client& client, TaskGroup& tasks);

/// Prints a command's data, and returns `status` unless that fails.
int print_data(std::string_view text, int status = exit_clean);

}  // namespace madloom::cli
