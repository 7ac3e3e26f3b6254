#include "madloom/server/served_port.hpp"

#include "madloom/base/large_buffer.hpp"
#include "madloom/ipc/sockets.hpp"

namespace madloom {
namespace {

constexpr unsigned sends_per_turn = 32;
/// A flush waits for the client's core. The first reply of a turn still leaves at once.
constexpr unsigned sends_per_flush = 4;

}  // namespace

ServedPort::ServedPort(Fabric& fabric, PortRef port, EventLoop& loop, ipc::SharedMapping shared,
                       FileDescriptor doorbell, Hooks hooks)
    : fabric_(fabric),
      shared_(std::move(shared)),
      doorbell_(std::move(doorbell)),
      hooks_(std::move(hooks)),
      reader_(shared_->to_server),
      writer_(shared_->to_client),
      endpoint_(fabric, port, [this](const Received& record) { deliver(record); }) {
  doorbell_watch_ = loop.watch(doorbell_.get(), [this] {
    if (ipc::answer_doorbell(doorbell_.get()) != ipc::Doorbell::peer_gone) return look();
    // The hook destroys this port, and the hook with it.
    const auto client_gone = hooks_.client_gone;
    client_gone();
  });
}

bool ServedPort::exchange() {
  const std::uint64_t start = reader_.position();
  for (unsigned count = 0; count < sends_per_turn && take_send(); ++count) {
    if (count % sends_per_flush == 0) flush();
  }
  const bool moved = write_backlog() || reader_.position() != start;
  was_active_ = was_active_ || moved;
  return moved;
}

void ServedPort::drain() {
  const std::uint64_t limit = reader_.position() + ipc::ring_bytes;
  for (std::uint64_t before = limit; reader_.position() != before && reader_.position() < limit;) {
    before = reader_.position();
    take_send();
  }
  flush();
}

void ServedPort::flush() {
  if (!std::exchange(has_unpublished_, false)) return;
  writer_.publish();
  if (shared_->client_sleepers.load() != 0) ring_client();
}

bool ServedPort::has_work() {
  const bool has_send = !is_broken_ && shared_->to_server.written.load() != reader_.position();
  return has_send || (!backlog_.empty() && writer_.has_room_for(1));
}

bool ServedPort::check_activity() {
  // A client that neither reads nor says that it sleeps may be polling its descriptor.
  const std::uint64_t position = shared_->to_client.read.load();
  if (std::exchange(client_position_, position) == position && shared_->to_client.has_unread()) {
    ring_client();
  }
  return std::exchange(was_active_, false);
}

bool ServedPort::try_to_rest() {
  flush();
  shared_->server_wants_room.store(backlog_.empty() ? 0 : 1);
  shared_->server_is_looking.store(0);
  if (has_work()) {
    shared_->server_is_looking.store(1);
    return false;
  }
  if (shared_->to_client.has_unread()) ring_client();
  is_looked_at_ = false;
  return true;
}

bool ServedPort::take_send() {
  if (is_broken_) return false;
  const auto next = reader_.peek();
  is_broken_ = !next;
  if (!next || !*next) return false;
  const ipc::Record& send = **next;
  reader_.pop();
  if (endpoint_.send(send.agent, send.address, send.bytes, send.options)) {
    reader_.release_bytes();
    fabric_.run();
  } else if (send.bytes.size() >= MadHeader::size_bytes) {
    fabric_.count_drop(Drop::send_refused);
    // The client has long since been told that the send was accepted.
    deliver({send.agent, Outcome::send_failed, RmppStatus::normal, send.address,
             send.bytes.first(MadHeader::size_bytes), send.options});
  }
  return true;
}

void ServedPort::deliver(const Received& record) {
  look();
  const ipc::RecordHeader header = ipc::header_of(record);
  const std::size_t size = header.bytes.size() + record.bytes.size();
  if (backlog_.empty() && writer_.has_room_for(size)) {
    writer_.write(header.bytes);
    writer_.write(record.bytes);
    has_unpublished_ = true;
    return;
  }
  if (backlog_.size() >= max_unread_records || backlog_bytes_ >= max_message_bytes) {
    return fabric_.count_drop(Drop::client_not_reading);
  }
  Buffer& kept = backlog_.emplace_back();
  reserve_large(kept, size);
  kept.assign(header.bytes.begin(), header.bytes.end());
  kept.insert(kept.end(), record.bytes.begin(), record.bytes.end());
  backlog_bytes_ += size;
}

bool ServedPort::write_backlog() {
  if (backlog_.empty() || !writer_.has_room_for(1)) return false;
  has_unpublished_ = true;
  while (!backlog_.empty()) {
    const Buffer& first = backlog_.front();
    written_of_first_ =
        first.size() - writer_.write(Bytes(first).subspan(written_of_first_)).size();
    if (written_of_first_ < first.size()) break;
    backlog_bytes_ -= std::exchange(written_of_first_, 0);
    backlog_.pop_front();
  }
  return true;
}

void ServedPort::look() {
  was_active_ = true;
  if (std::exchange(is_looked_at_, true)) return;
  shared_->server_is_looking.store(1);
  hooks_.start_looking(*this);
}

void ServedPort::ring_client() {
  if (shared_->client_was_rung.load() == 0 && shared_->client_was_rung.exchange(1) == 0) {
    ipc::ring_doorbell(doorbell_.get());
  }
}

}  // namespace madloom
