#include <iostream>
#include <thread>

#include "madloom/cli/commands.hpp"
#include "madloom/cli/sim/attachment.hpp"
#include "madloom/cli/sim/locations.hpp"
#include "madloom/control/script.hpp"
#include "madloom/topology/text_file.hpp"

namespace madloom::cli {
namespace {

struct CtlOptions {
  std::string socket;
  std::vector<std::string> words;
};

int run_line(const RemoteHost& fabric, const control::Line& given) {
  const auto lines = control::expand(given);
  if (!lines) return report(lines.error(), exit_bad_input);
  for (const control::Line& line : *lines) {
    const auto reply = fabric.call(ipc::Request(ipc::Operation::command, line.text));
    if (!reply) {
      const bool is_users = reply.error().code == std::errc::invalid_argument;
      return report(control::locate(line, reply.error()), is_users ? exit_bad_input : exit_failed);
    }
    if (auto printed = print(reply->body); !printed) return report(printed.error());
    std::this_thread::sleep_for(std::chrono::milliseconds(reply->value));
  }
  return exit_clean;
}

// Line by line, so that a person or a pipe can drive the fabric as it runs. A script stops at its
// first mistake, since its later lines count on the earlier ones.
int run_input(const RemoteHost& fabric) {
  const bool is_typed = ::isatty(STDIN_FILENO) != 0;
  int status = exit_clean;
  std::vector<char> text(ipc::max_request_text_bytes + 1);
  unsigned number = 0;
  const auto next_location = [&] { return is_typed ? "" : fmt::format("stdin:{}", ++number); };
  while ((status == exit_clean || is_typed) && std::cin.peek() != EOF) {
    if (!std::cin.getline(text.data(), std::ssize(text))) {
      return report(
          {{}, fmt::format("{}: a line holds at most {} bytes", next_location(), text.size() - 1)},
          exit_bad_input);
    }
    const std::size_t length = std::cin.gcount() - (std::cin.eof() ? 0 : 1);
    // Some files end their lines with CR alone.
    const std::string ended = std::string(text.data(), length) + '\n';
    for (Lines lines(ended); const auto line = lines.next();) {
      status = run_line(fabric, {std::string(*line), next_location()});
      if (status != exit_clean) break;
    }
  }
  return status;
}

int run_ctl(const CtlOptions& options) {
  const auto fabric = socket_path(options.socket).and_then([](const std::string& socket) {
    return RemoteHost::connect({socket});
  });
  if (!fabric) return report(fabric.error());
  if (options.words.empty()) return run_input(*fabric);
  return run_line(*fabric, {control::join_words(options.words)});
}

}  // namespace

void add_sim_ctl(Command sim) {
  Command command = sim.subcommand("ctl", "Change or inspect a served fabric");
  auto& options = command.state<CtlOptions>();
  add_socket_option(command, options.socket);
  command.option("WORDS", "", options.words, "one control command; without it, a script on stdin");
  command.examples({"madloom sim ctl help", "madloom sim ctl unlink 'leaf00-00[5]'",
                    "madloom sim ctl loss 2", "madloom sim ctl < faults.txt"});
  command.runs([&options] { return run_ctl(options); });
}

}  // namespace madloom::cli
