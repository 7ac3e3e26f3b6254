#pragma once

#include <deque>
#include <functional>

#include "madloom/fabric/endpoint.hpp"
#include "madloom/ipc/records.hpp"
#include "madloom/server/event_loop.hpp"

namespace madloom {

/// The server's end of one client's open port. It never blocks on the client, and trusts nothing
/// that the client can write.
///
/// It is either looked at, when the server polls its ring, or resting, when the client must ring.
class ServedPort {
 public:
  struct Hooks {
    std::function<void(ServedPort&)> start_looking;
    std::function<void()> client_gone;
  };

  ServedPort(Fabric& fabric, PortRef port, EventLoop& loop, ipc::SharedMapping shared,
             FileDescriptor doorbell, Hooks hooks);

  Endpoint& endpoint() { return endpoint_; }

  /// Takes a bounded number of sends from the ring. True if anything moved in either direction.
  bool exchange();
  /// Takes every send that the client wrote before its latest control request, or before it died.
  void drain();
  /// Lets the client see what has been delivered, and wakes it if it sleeps.
  void flush();
  /// Whether `exchange` would move anything.
  bool has_work();

  /// Comes now and then while the port is looked at: true if anything moved since the last time.
  bool check_activity();
  /// False if there is work after all.
  [[nodiscard]] bool try_to_rest();

  /// The client has corrupted its ring. Nothing more is read from it.
  bool is_broken() const { return is_broken_; }

 private:
  bool take_send();
  void deliver(const Received& record);
  bool write_backlog();
  void look();
  void ring_client();

  Fabric& fabric_;
  ipc::SharedMapping shared_;
  FileDescriptor doorbell_;
  Hooks hooks_;
  ipc::RecordReader reader_;
  ipc::RingWriter writer_;

  std::deque<Buffer> backlog_;  // Records that did not fit the ring, with their headers.
  std::size_t backlog_bytes_ = 0;
  std::size_t written_of_first_ = 0;

  bool is_looked_at_ = false;
  bool has_unpublished_ = false;
  bool was_active_ = false;
  bool is_broken_ = false;
  std::uint64_t client_position_ = 0;  // At the last check of activity.

  EventLoop::Watch doorbell_watch_;
  Endpoint endpoint_;  // Last, because it delivers until it is destroyed.
};

}  // namespace madloom
