#include "madloom/cli/sim/opensm.hpp"

#include <array>
#include <sstream>

#include <fcntl.h>

#include "madloom/base/text.hpp"
#include "madloom/cli/sim/attachment.hpp"
#include "madloom/cli/sim/processes.hpp"

namespace madloom::cli {
namespace {

constexpr std::size_t kept_lines = 12;
// OpenSM would try for ever. Under packet loss, a few sweeps may fail before one succeeds.
constexpr unsigned max_failed_sweeps = 20;

}  // namespace

Result<std::unique_ptr<OpenSm>> OpenSm::start(EventLoop& loop, const Options& options,
                                              Outcomes outcomes) {
  const std::string guid = to_string(options.port->guid());
  // Debug level 2 makes it flush each line of its log. We read that log, and copy it to its file.
  AttachOptions attach{
      .hosts = {fmt::format("\"{}\"[{}]", options.port->node->identity->id, options.port->number)},
      .command = {"opensm", "--guid", guid, "-d2"}};
  std::istringstream words(options.arguments);
  std::string log = options.state_folder + "/opensm.log";
  for (std::string word; words >> word;) {
    if (word == "-f" || word == "--log_file") {
      words >> log;
    } else if (word.starts_with("--log_file=")) {
      log = word.substr(word.find('=') + 1);
    } else {
      attach.command.push_back(word);
    }
  }
  attach.command.insert(attach.command.end(), {"--log_file", "stdout"});
  auto command = guarded(attach, options.socket, options.state_folder);
  if (!command) return fail(command.error());

  std::unique_ptr<OpenSm> opensm(new OpenSm);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_with_errno("cannot make a pipe for OpenSM");
  opensm->output_ = FileDescriptor(ends[0]);
  const FileDescriptor input(ends[1]);

  opensm->log_path_ = log;
  opensm->log_copy_ =
      FileDescriptor(log == "stdout" || log == "stderr" || log == "-"
                         ? ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                         : ::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
  if (!opensm->log_copy_) return fail_with_errno(log);
  opensm->log_outlet_ = LogOutlet(opensm->log_copy_.get());

  const auto process = spawn(std::move(*command), {.output = input.get()});
  if (!process) return fail(process.error());
  opensm->process_ = *process;
  opensm->outcomes_ = std::move(outcomes);
  opensm->watch_ = loop.watch(opensm->output_.get(), [self = opensm.get()] { self->read_log(); });
  return opensm;
}

std::string OpenSm::last_words() {
  outcomes_ = {};
  while (read_log()) {
  }
  return tail();
}

std::string OpenSm::tail() const {
  std::string text;
  for (const std::string& line : last_lines_) text += "\n  " + printable(line);
  return text;
}

bool OpenSm::read_log() {
  std::array<char, 16'384> chunk{};
  const ssize_t size = ::read(output_.get(), chunk.data(), chunk.size());
  if (size == 0) watch_ = EventLoop::Watch();
  if (size <= 0) return false;
  // The copy is a convenience. A full disk or pipe must not stop the fabric.
  log_outlet_.write({chunk.data(), static_cast<std::size_t>(size)});

  for (const char character : std::span(chunk).first(size)) {
    if (character != '\n') partial_line_ += character;
    if (character == '\n') handle_line(std::exchange(partial_line_, {}));
  }
  return true;
}

void OpenSm::handle_line(const std::string& line) {
  if (!trim(line).empty()) last_lines_.emplace_back(trim(line));
  if (last_lines_.size() > kept_lines) last_lines_.pop_front();
  if (!outcomes_.subnet_is_up) return;
  if (line.ends_with("-> SUBNET UP")) return std::exchange(outcomes_, {}).subnet_is_up();
  if (line.ends_with("-> Errors during initialization") && ++failed_sweeps_ == max_failed_sweeps) {
    std::exchange(outcomes_, {}).keeps_failing(tail());
  }
}

}  // namespace madloom::cli
