#include "madloom/ipc/sockets.hpp"

#include <array>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

namespace madloom::ipc {
namespace {

constexpr std::size_t max_files = 4;

struct alignas(cmsghdr) FileList {
  std::array<char, CMSG_SPACE(max_files * sizeof(int))> bytes{};
};

// Calls connect or bind. A path too long for a socket address is reached through its folder.
int use_address(int (*call)(int, const sockaddr*, socklen_t), int socket, std::string path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  FileDescriptor folder;
  const std::size_t slash = path.rfind('/');
  if (path.size() >= sizeof address.sun_path && slash != std::string::npos) {
    folder = FileDescriptor(::open(path.substr(0, slash).c_str(), O_PATH | O_CLOEXEC));
    if (!folder) return -1;
    path = fmt::format("/proc/self/fd/{}{}", folder.get(), path.substr(slash));
  }
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    errno = path.empty() ? ENOENT : ENAMETOOLONG;
    return -1;
  }
  path.copy(address.sun_path, path.size());
  return call(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

/// A program that has closed its stdout may still print, which must not reach the fabric.
FileDescriptor above_standard(int fd) {
  FileDescriptor owned(fd);
  if (!owned || fd > STDERR_FILENO) return owned;
  return FileDescriptor(::fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

Failure peer_gone() { return fail(std::errc::connection_reset, "the connection has closed"); }

}  // namespace

Result<FileDescriptor> connect_to(const std::string& path) {
  FileDescriptor socket = above_standard(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (!socket || TEMP_FAILURE_RETRY(use_address(::connect, socket.get(), path)) != 0) {
    return fail_with_errno(path);
  }
  return socket;
}

Result<FileDescriptor> listen_at(const std::string& path) {
  FileDescriptor socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  // Linux gives the file the socket's mode, so it is never open to others, even for a moment.
  if (!socket || ::fchmod(socket.get(), S_IRUSR | S_IWUSR) != 0 ||
      use_address(::bind, socket.get(), path) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    return fail_with_errno("cannot listen at " + path);
  }
  return socket;
}

Result<void> send_message(int socket, Bytes bytes, std::span<const FileDescriptor> files) {
  iovec data{const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1};
  FileList list;
  if (!files.empty()) {
    message.msg_control = list.bytes.data();
    message.msg_controllen = CMSG_SPACE(files.size() * sizeof(int));
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(files.size() * sizeof(int));
    for (std::size_t index = 0; index < files.size(); ++index) {
      const int fd = files[index].get();
      std::memcpy(CMSG_DATA(header) + index * sizeof fd, &fd, sizeof fd);
    }
  }
  if (TEMP_FAILURE_RETRY(::sendmsg(socket, &message, MSG_NOSIGNAL)) >= 0) return {};
  return errno == EPIPE ? peer_gone() : fail_with_errno("cannot send a control message");
}

Result<SocketMessage> receive_message(int socket, std::size_t most_bytes) {
  SocketMessage received{Buffer(most_bytes)};
  iovec data{received.bytes.data(), most_bytes};
  FileList list;
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = list.bytes.data(),
                 .msg_controllen = list.bytes.size()};
  const ssize_t size = TEMP_FAILURE_RETRY(::recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
  if (size < 0) return fail_with_errno("cannot receive a control message");

  for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr;
       header = CMSG_NXTHDR(&message, header)) {
    if (header->cmsg_type != SCM_RIGHTS) continue;
    for (std::size_t offset = 0; CMSG_LEN(offset) < header->cmsg_len; offset += sizeof(int)) {
      int fd = -1;
      std::memcpy(&fd, CMSG_DATA(header) + offset, sizeof fd);
      received.files.push_back(above_standard(fd));
    }
  }
  if (size == 0) return peer_gone();
  if ((message.msg_flags & MSG_CTRUNC) != 0) {
    return fail(std::errc::too_many_files_open, "too many open files to take a control message");
  }
  if ((message.msg_flags & MSG_TRUNC) != 0) {
    return fail(std::errc::message_size, "a control message is too long");
  }
  received.bytes.resize(size);
  return received;
}

bool has_unread_messages(int socket) {
  int bytes = 0;
  return ::ioctl(socket, SIOCOUTQ, &bytes) == 0 && bytes > 0;
}

bool ring_doorbell(int socket) {
  const char byte = 0;
  return ::send(socket, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1 || errno == EAGAIN;
}

Doorbell answer_doorbell(int socket) {
  std::array<char, 256> bytes{};
  const ssize_t size = ::recv(socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size > 0) return Doorbell::rung;
  return size < 0 && errno == EAGAIN ? Doorbell::quiet : Doorbell::peer_gone;
}

}  // namespace madloom::ipc
