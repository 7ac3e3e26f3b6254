#include "madloom/server/issm_files.hpp"

#include <array>

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>

namespace madloom {

IssmFiles::IssmFiles(Fabric& fabric, EventLoop& loop, std::string folder)
    : fabric_(fabric), loop_(loop), folder_(std::move(folder)) {}

IssmFiles::~IssmFiles() { fabric_.transit().before_port_info = nullptr; }

Result<std::string> IssmFiles::path_for(hardware::Port& port) {
  if (const auto known = files_.find(&port); known != files_.end()) return known->second.path;
  if (!opens_) {
    opens_ = FileDescriptor(::inotify_init1(IN_CLOEXEC));
    if (!opens_) return fail_with_errno("cannot watch the issm files");
    opens_watch_ = loop_.watch(opens_.get(), [this] { handle_opens(); });
    // An SM opens its file and asks for its own PortInfo straight after.
    fabric_.transit().before_port_info = [this](hardware::Node& node) { refresh(node); };
  }

  // The folder's mode decides who may come this far.
  constexpr mode_t mode = S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP;
  const std::string path = fmt::format("{}/issm{}", folder_, files_.size());
  if (::mkfifo(path.c_str(), mode) != 0 || ::chmod(path.c_str(), mode) != 0)
    return fail_with_errno(path);
  // The writing end opens only while there is a reader. With it open, an SM's open never blocks.
  const FileDescriptor reader(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  FileDescriptor writer(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!writer || ::inotify_add_watch(opens_.get(), path.c_str(), IN_OPEN) < 0) {
    const Failure failure = fail_with_errno(path);
    ::unlink(path.c_str());
    return failure;
  }
  files_.emplace(&port, File{path, std::move(writer)});
  return path;
}

void IssmFiles::refresh(hardware::Node& node) {
  for (auto entry = files_.lower_bound(node.first_port);
       entry != files_.end() && entry->first->node == &node; ++entry) {
    refresh(*entry->first, entry->second);
  }
}

void IssmFiles::refresh(hardware::Port& port, File& file) {
  pollfd probe{file.writer.get(), 0, 0};
  const bool is_held = ::poll(&probe, 1, 0) == 0;
  // The built-in SM sets the bit without a file, and clears it when it steps aside.
  if (is_held || file.is_held) fabric_.network().set_is_sm(port, is_held);
  if (std::exchange(file.is_held, is_held) == is_held) return;
  file.until_closed = EventLoop::Watch();
  if (!is_held) return;
  file.until_closed = loop_.watch(
      file.writer.get(), [this, &port, &file] { refresh(port, file); },
      EventLoop::Condition::broken);
}

void IssmFiles::handle_opens() {
  std::array<char, 4096> events{};
  if (::read(opens_.get(), events.data(), events.size()) <= 0) return;
  for (auto& [port, file] : files_) refresh(*port, file);
}

}  // namespace madloom
