#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <sys/types.h>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/base/result.hpp"
#include "madloom/server/event_loop.hpp"

namespace madloom {

/// A fabric's socket file. Only its owner may connect, and the members of `group` if one is given.
class Listener {
 public:
  using Accept = std::function<void(FileDescriptor)>;

  /// Takes the place of a socket that a dead server left, but of nothing else.
  static Result<std::unique_ptr<Listener>> open(const std::string& path, std::optional<gid_t> group,
                                                EventLoop& loop, Accept accept);
  ~Listener();

 private:
  Listener(std::string path, FileDescriptor socket, EventLoop& loop, Accept accept);
  void accept_one();

  std::string path_;
  ino_t inode_;
  FileDescriptor socket_;
  FileDescriptor spare_;  // Given up for a moment to turn a client away when no descriptor is left.
  Accept accept_;
  EventLoop::Watch watch_;
};

/// Gives a file to a group, with this mode.
Result<void> share_with(gid_t group, const std::string& path, mode_t mode);

}  // namespace madloom
