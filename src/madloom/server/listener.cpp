#include "madloom/server/listener.hpp"

#include <cerrno>

#include <sys/socket.h>
#include <sys/stat.h>

#include "madloom/ipc/sockets.hpp"

namespace madloom {
namespace {

ino_t inode_at(const std::string& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

Result<void> remove_stale_socket(const std::string& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return {};
  if (!S_ISSOCK(status.st_mode))
    return fail(std::errc::file_exists, "{} exists and is not a socket", path);
  const auto connection = ipc::connect_to(path);
  if (connection) return fail(std::errc::address_in_use, "a fabric is already served at {}", path);
  if (connection.error().code != std::errc::connection_refused) return fail(connection.error());
  if (::unlink(path.c_str()) != 0) return fail_with_errno("cannot replace " + path);
  return {};
}

}  // namespace

Result<std::unique_ptr<Listener>> Listener::open(const std::string& path,
                                                 std::optional<gid_t> group, EventLoop& loop,
                                                 Accept accept) {
  auto socket = remove_stale_socket(path).and_then([&] { return ipc::listen_at(path); });
  if (!socket) return fail(socket.error());
  std::unique_ptr<Listener> listener(
      new Listener(path, std::move(*socket), loop, std::move(accept)));
  if (!group) return listener;
  if (auto shared = share_with(*group, path, S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP); !shared) {
    return fail(shared.error());
  }
  return listener;
}

Listener::Listener(std::string path, FileDescriptor socket, EventLoop& loop, Accept accept)
    : path_(std::move(path)),
      inode_(inode_at(path_)),
      socket_(std::move(socket)),
      spare_(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)),
      accept_(std::move(accept)),
      watch_(loop.watch(socket_.get(), [this] { accept_one(); })) {}

// Someone may have removed the file, and started another fabric in its place.
Listener::~Listener() {
  if (inode_at(path_) == inode_) ::unlink(path_.c_str());
}

void Listener::accept_one() {
  const auto take = [&] {
    return FileDescriptor(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  };
  if (FileDescriptor client = take()) return accept_(std::move(client));
  if (errno != EMFILE && errno != ENFILE) return;
  // Left in the queue, the client would wait for ever and the loop would spin.
  spare_ = FileDescriptor();
  take();
  spare_ = FileDescriptor(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
}

Result<void> share_with(gid_t group, const std::string& path, mode_t mode) {
  if (::chown(path.c_str(), static_cast<uid_t>(-1), group) == 0 && ::chmod(path.c_str(), mode) == 0)
    return {};
  return fail_with_errno("cannot give " + path + " to the group");
}

}  // namespace madloom
