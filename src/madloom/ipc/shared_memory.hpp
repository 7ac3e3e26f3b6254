#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/base/result.hpp"

/// How a process reaches a served fabric.
namespace madloom::ipc {

inline constexpr std::size_t ring_bytes = std::size_t{64} << 10;
inline constexpr std::size_t cache_line_bytes = 64;

/// A stream of bytes in one direction. The positions count from the start and never wrap.
struct Ring {
  alignas(cache_line_bytes) std::atomic<std::uint64_t> written;
  alignas(cache_line_bytes) std::atomic<std::uint64_t> read;
  /// The reader has copied a record out, and its caller has yet to take it.
  std::atomic<std::uint32_t> reader_holds_record;
  alignas(cache_line_bytes) std::array<std::uint8_t, ring_bytes> bytes;

  bool has_unread() const {
    return written.load() != read.load() || reader_holds_record.load() != 0;
  }
};

/// What one open port shares with the server. A client may write anything to any of it.
///
/// Neither side makes a system call while the other is looking. One that stops looking says so
/// here and then looks once more, and is from then on woken by a byte on the doorbell socket.
struct SharedPort {
  alignas(cache_line_bytes) std::atomic<std::uint32_t> server_is_looking;
  std::atomic<std::uint32_t> server_wants_room;
  alignas(cache_line_bytes) std::atomic<std::uint32_t> client_sleepers;
  /// A byte for the client is on the doorbell, or about to be.
  std::atomic<std::uint32_t> client_was_rung;
  Ring to_server;
  Ring to_client;
};

struct Unmap {
  void operator()(SharedPort* shared) const;
};

using SharedMapping = std::unique_ptr<SharedPort, Unmap>;

/// Zeroed memory for a `SharedPort`, sealed so that a client cannot shrink it under the server.
Result<FileDescriptor> create_shared_port();
Result<SharedMapping> map_shared_port(const FileDescriptor& memory);

}  // namespace madloom::ipc
