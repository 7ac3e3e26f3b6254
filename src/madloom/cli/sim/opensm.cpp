#include "madloom/cli/sim/opensm.hpp"

#include <array>
#include <sstream>

#include <fcntl.h>

#include "madloom/base/text.hpp"
#include "madloom/cli/sim/attachment.hpp"
#include "madloom/cli/sim/processes.hpp"

namespace madloom::cli {
namespace {

constexpr std::size_t kept_log_bytes = 1500;

}  // namespace

Result<std::unique_ptr<OpenSm>> OpenSm::start(EventLoop& loop, const Options& options,
                                              std::function<void()> subnet_is_up) {
  const std::string guid = to_string(options.port->guid());
  // Debug level 2 makes it flush each line of its log. The log's option comes last, to win.
  AttachOptions attach{
      .hosts = {fmt::format("\"{}\"[{}]", options.port->node->identity->id, options.port->number)},
      .command = {"opensm", "--guid", guid, "-d2"}};
  std::istringstream words(options.arguments);
  for (std::string word; words >> word;) attach.command.push_back(word);
  attach.command.insert(attach.command.end(), {"--log_file", "stdout"});
  auto command = guarded(attach, options.socket, options.state_folder);
  if (!command) return fail(command.error());

  std::unique_ptr<OpenSm> opensm(new OpenSm);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_with_errno("cannot make a pipe for OpenSM");
  opensm->output_ = FileDescriptor(ends[0]);
  const FileDescriptor input(ends[1]);
  const std::string log = options.state_folder + "/opensm.log";
  opensm->log_copy_ = FileDescriptor(::open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
  if (!opensm->log_copy_) return fail_with_errno(log);

  const auto process = spawn(std::move(*command), {.output = input.get()});
  if (!process) return fail(process.error());
  opensm->process_ = *process;
  opensm->subnet_is_up_ = std::move(subnet_is_up);
  opensm->watch_ = loop.watch(opensm->output_.get(), [self = opensm.get()] { self->read_log(); });
  return opensm;
}

std::string OpenSm::last_words() {
  subnet_is_up_ = nullptr;
  while (read_log()) {
  }
  std::istringstream lines(tail_);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!trim(line).empty()) text += "\n  " + printable(trim(line));
  }
  return text;
}

bool OpenSm::read_log() {
  std::array<char, 16'384> chunk{};
  const ssize_t size = ::read(output_.get(), chunk.data(), chunk.size());
  if (size == 0) watch_ = EventLoop::Watch();
  if (size <= 0) return false;
  // The copy is a convenience. A full disk must not stop the fabric.
  if (log_copy_ && ::write(log_copy_.get(), chunk.data(), size) != size)
    log_copy_ = FileDescriptor();

  tail_.append(chunk.data(), size);
  if (subnet_is_up_ && tail_.find("SUBNET UP\n") != std::string::npos)
    std::exchange(subnet_is_up_, nullptr)();
  if (tail_.size() > kept_log_bytes) tail_.erase(0, tail_.size() - kept_log_bytes);
  return true;
}

}  // namespace madloom::cli
