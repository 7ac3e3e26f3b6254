#include "madloom/ipc/client_channel.hpp"

#include <algorithm>

#include <poll.h>

#include "madloom/ipc/sockets.hpp"

namespace madloom::ipc {
namespace {

Failure fabric_gone() { return fail(std::errc::io_error, "the virtual fabric has gone"); }

// Each process has its own place in the rings, so a second would get the first one's replies again.
Failure used_elsewhere() {
  return fail(std::errc::io_error, "since a fork, another process has used this port");
}

/// Counts a sleeper, also through the unwinding of a cancelled thread.
class Sleeper {
 public:
  explicit Sleeper(std::atomic<std::uint32_t>& count) : count_(count) { ++count_; }
  Sleeper(const Sleeper&) = delete;
  Sleeper& operator=(const Sleeper&) = delete;
  ~Sleeper() { --count_; }

 private:
  std::atomic<std::uint32_t>& count_;
};

// The events that came, or -1.
int poll_for(int fd, short events, Duration timeout) {
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(timeout);
  const timespec limit{seconds.count(), (timeout - seconds).count()};
  pollfd watched{fd, events, 0};
  return ::ppoll(&watched, 1, &limit, nullptr) < 0 ? -1 : watched.revents;
}

bool is_hung_up(int events) { return events > 0 && (events & (POLLHUP | POLLERR | POLLNVAL)) != 0; }

}  // namespace

ClientChannel::ClientChannel(SharedMapping shared, FileDescriptor doorbell)
    : shared_(std::move(shared)),
      doorbell_(std::move(doorbell)),
      writer_(shared_->to_server),
      reader_(shared_->to_client) {}

Result<void> ClientChannel::write(const Record& record) {
  if (writer_.has_rival()) return used_elsewhere();
  if (auto written = write_all(header_of(record).bytes); !written) return written;
  if (auto written = write_all(record.bytes); !written) return written;
  writer_.publish();
  wake_server();
  check_liveness();
  if (fabric_is_gone_.load()) return fabric_gone();
  return {};
}

Result<std::optional<Record>> ClientChannel::peek() {
  if (reader_.has_rival()) return used_elsewhere();
  if (reader_.knows_of_more() || has_unread()) {
    // First, so that the server never sees an empty ring and thinks that nothing is queued.
    auto& holds_record = shared_->to_client.reader_holds_record;
    holds_record.store(1, std::memory_order_relaxed);
    const std::uint64_t before = reader_.position();
    auto record = reader_.peek();
    if (reader_.position() != before && shared_->server_wants_room.load() != 0) wake_server();
    if (!record || *record) return record;
    holds_record.store(0, std::memory_order_relaxed);
  } else if (!reader_.has_part_of_record()) {
    reader_.release_bytes();
  }
  quieten_doorbell();
  // A hung-up descriptor is always readable, so a caller that polls must hear of it at once.
  if (is_polled_.load()) next_liveness_check_.store({}, std::memory_order_relaxed);
  check_liveness();
  if (fabric_is_gone_.load() && !has_unread()) return fabric_gone();
  return std::nullopt;
}

void ClientChannel::pop() {
  reader_.pop();
  shared_->to_client.reader_holds_record.store(0, std::memory_order_relaxed);
  quieten_doorbell();
}

Result<bool> ClientChannel::wait(TimePoint deadline) {
  if (has_unread()) return true;
  const TimePoint spin_until = std::min(deadline, Clock::now() + Spinner::patience);
  if (spinner_.spin(spin_until, [this] { return has_unread(); })) return true;

  const Sleeper sleeper(shared_->client_sleepers);
  if (has_unread()) return true;
  const int events = poll_for(fd(), POLLIN, std::max(deadline - Clock::now(), Duration::zero()));
  if (events < 0) return fail_with_errno("waiting for the virtual fabric");
  if (is_hung_up(events)) fabric_is_gone_ = true;
  if (fabric_is_gone_.load() && !has_unread()) return fabric_gone();
  return events != 0;
}

void ClientChannel::expect_polling() const {
  if (!is_polled_.exchange(true)) ++shared_->client_sleepers;
}

Result<void> ClientChannel::write_all(Bytes bytes) {
  for (bytes = writer_.write(bytes); !bytes.empty(); bytes = writer_.write(bytes)) {
    writer_.publish();
    wake_server();
    // The server never leaves a ring full, unless it is stopped or busy with a long command.
    const auto has_room = [this] { return writer_.has_room_for(1); };
    spinner_.spin(Clock::now() + Spinner::patience, has_room);
    for (Duration nap = Spinner::patience; !has_room();) {
      if (is_hung_up(poll_for(fd(), 0, nap))) return fabric_gone();
      nap = std::min<Duration>(2 * nap, std::chrono::milliseconds(50));
    }
  }
  return {};
}

// A caller that never waits must still learn that the fabric has gone.
void ClientChannel::check_liveness() {
  const TimePoint now = Clock::now();
  if (now < next_liveness_check_.load(std::memory_order_relaxed)) return;
  next_liveness_check_.store(now + std::chrono::milliseconds(10), std::memory_order_relaxed);
  if (is_hung_up(poll_for(fd(), 0, {}))) fabric_is_gone_ = true;
}

void ClientChannel::wake_server() {
  if (shared_->server_is_looking.load() != 0 || shared_->server_is_looking.exchange(1) != 0) return;
  if (!ring_doorbell(fd())) fabric_is_gone_ = true;
}

void ClientChannel::quieten_doorbell() {
  if (shared_->client_was_rung.load() == 0 || has_unread()) return;
  const Doorbell doorbell = answer_doorbell(fd());
  if (doorbell == Doorbell::peer_gone) fabric_is_gone_ = true;
  if (doorbell != Doorbell::rung) return;
  shared_->client_was_rung.store(0);
  // A record that came just now was not rung for. The server rings when it next looks.
  if (has_unread()) wake_server();
}

}  // namespace madloom::ipc
