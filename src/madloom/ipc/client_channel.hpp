#pragma once

#include <atomic>
#include <optional>

#include "madloom/ipc/records.hpp"
#include "madloom/ipc/spinner.hpp"

namespace madloom::ipc {

/// A client's end of a port's rings. One thread may write while another reads and any number wait.
class ClientChannel {
 public:
  ClientChannel(SharedMapping shared, FileDescriptor doorbell);

  /// Blocks only while the ring is full.
  Result<void> write(const Record& record);

  /// As `RecordReader`. Once the fabric has gone and nothing is left, `peek` fails.
  Result<std::optional<Record>> peek();
  void pop();
  /// After a `peek` that gave nothing: whether a record larger than the ring is on its way.
  bool has_part_of_record() const { return reader_.has_part_of_record(); }

  /// True if there may be something to read, false at the deadline. A signal gives `interrupted`.
  /// A thread may be cancelled in here.
  Result<bool> wait(TimePoint deadline);

  /// Readable while something is unread, and hung up when the fabric has gone.
  int fd() const { return doorbell_.get(); }
  /// Has the server ring at once for every record, where it would first give a reader that is
  /// awake a moment to find it.
  void expect_polling() const;
  /// For a descriptor that someone else has closed, and that must not be closed again.
  void forget_fd() { doorbell_.release(); }

 private:
  Result<void> write_all(Bytes bytes);
  void check_liveness();
  void wake_server();
  void quieten_doorbell();
  bool has_unread() const { return shared_->to_client.has_unread(); }

  SharedMapping shared_;
  FileDescriptor doorbell_;
  RingWriter writer_;
  RecordReader reader_;
  Spinner spinner_;
  std::atomic<bool> fabric_is_gone_ = false;
  mutable std::atomic<bool> is_polled_ = false;
  std::atomic<TimePoint> next_liveness_check_{};
};

}  // namespace madloom::ipc
