#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "madloom/base/bytes.hpp"
#include "madloom/base/file_descriptor.hpp"
#include "madloom/base/result.hpp"

namespace madloom::ipc {

/// The variable that names the socket of the fabric that a program runs on.
inline constexpr const char* socket_variable = "MADLOOM_SOCKET";
/// The variable that names its host: one node a line.
inline constexpr const char* host_variable = "SIM_HOST";

Result<FileDescriptor> connect_to(const std::string& path);
/// The socket file is its owner's alone, and the socket does not block.
Result<FileDescriptor> listen_at(const std::string& path);

struct SocketMessage {
  Buffer bytes;
  std::vector<FileDescriptor> files;
};

/// Neither raises SIGPIPE. A peer that has gone gives `connection_reset`.
Result<void> send_message(int socket, Bytes bytes, std::span<const FileDescriptor> files = {});
Result<SocketMessage> receive_message(int socket, std::size_t most_bytes);

/// Whether the peer has yet to read something that was sent.
bool has_unread_messages(int socket);

/// Puts a byte on a doorbell socket. False if the peer has gone.
bool ring_doorbell(int socket);

enum class Doorbell : std::uint8_t { quiet, rung, peer_gone };

/// Takes the bytes off a doorbell socket.
Doorbell answer_doorbell(int socket);

}  // namespace madloom::ipc
