#include "madloom/rmpp/receiver.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "madloom/base/large_buffer.hpp"

namespace madloom::rmpp {

void Receiver::start(Bytes first, TimePoint now) {
  Buffer buffer = std::move(message_);
  *this = Receiver();
  message_ = std::move(buffer);

  state_ = State::receiving;
  geometry_ = Geometry::of(first);
  const Bytes header = first.first(geometry_.header_bytes);
  std::ranges::copy(header, header_.begin());
  message_.assign(header.begin(), header.end());
  give_up_at_ = now + total_transfer_time;

  const std::size_t announced = View<RmppHeader>(first)[RmppHeader::payload_length];
  if (announced == 0) return;
  const std::size_t full_segments = (announced - 1) / geometry_.segment_payload_bytes();
  last_number_ = static_cast<std::uint32_t>(full_segments + 1);
  last_payload_bytes_ = announced - full_segments * geometry_.segment_payload_bytes();
}

bool Receiver::is_new(Bytes packet) const {
  const std::uint32_t number = View<RmppHeader>(packet)[RmppHeader::segment];
  return state_ == State::receiving && number > contiguous_ && number <= window_ &&
         (early_ >> (number - contiguous_ - 1) & 1) == 0;
}

std::optional<Control> Receiver::handle_data(Bytes packet, std::size_t limit_bytes, TimePoint now) {
  const std::uint32_t number = View<RmppHeader>(packet)[RmppHeader::segment];
  if (number > window_) return std::nullopt;
  if (state_ == State::complete || number <= acknowledged_) return acknowledge();
  if (!is_new(packet)) return std::nullopt;
  if (!accept_length(packet)) return terminate(RmppStatus::inconsistent_length);

  const auto offset_of = [&](std::uint32_t segment) {
    return geometry_.header_bytes + (segment - 1) * geometry_.segment_data_bytes();
  };
  const auto size_of = [&](std::uint32_t segment) {
    return segment == last_number_ ? last_payload_bytes_ - geometry_.class_header_bytes()
                                   : geometry_.segment_data_bytes();
  };
  if (packet.size() < geometry_.header_bytes + size_of(number)) {
    return terminate(RmppStatus::inconsistent_length);
  }
  // An announced length is refused at once if it is too large, but never allocated in advance.
  const std::uint32_t furthest = std::max(number, last_number_);
  const std::size_t whole_size = offset_of(furthest) + size_of(furthest);
  if (whole_size > limit_bytes) {
    return terminate(RmppStatus::resources_exhausted);
  }

  if (last_number_ != 0) reserve_towards(message_, offset_of(number) + size_of(number), whole_size);
  store(packet, offset_of(number), size_of(number));
  last_progress_ = now;
  reminder_after_ = first_reminder;
  if (!advance(number)) return std::nullopt;
  return acknowledge();
}

TimePoint Receiver::next_deadline() const {
  return std::min(give_up_at_, last_progress_ + reminder_after_);
}

Control Receiver::handle_timeout(TimePoint now) {
  if (now >= give_up_at_) return terminate(RmppStatus::total_time_exceeded);
  reminder_after_ = 2 * (now - last_progress_);
  return acknowledge();
}

bool Receiver::is_replaced_by(Bytes first) const {
  const Bytes header = Bytes(header_).first(geometry_.header_bytes);
  return !std::equal(header.begin(), header.end(), first.begin());
}

// Checks the segment's Last flag and length against the announcement and the segments so far.
bool Receiver::accept_length(Bytes packet) {
  const View<RmppHeader> fields(packet);
  const std::uint32_t number = fields[RmppHeader::segment];
  if (!fields[RmppHeader::last]) {
    return last_number_ == 0 ||
           (number < last_number_ && last_payload_bytes_ >= geometry_.class_header_bytes());
  }
  const std::size_t length = fields[RmppHeader::payload_length];
  if (length < geometry_.class_header_bytes() || length > geometry_.segment_payload_bytes()) {
    return false;
  }
  if (last_number_ != 0) return number == last_number_ && length == last_payload_bytes_;
  last_number_ = number;
  last_payload_bytes_ = length;
  const bool holds_later_segment = early_ >> (number - contiguous_ - 1) != 0;
  return !holds_later_segment;
}

void Receiver::store(Bytes packet, std::size_t offset, std::size_t size) {
  const Bytes data = packet.subspan(geometry_.header_bytes, size);
  if (offset == message_.size()) {
    message_.insert(message_.end(), data.begin(), data.end());
    return;
  }
  message_.resize(std::max(message_.size(), offset + size));
  std::ranges::copy(data, message_.data() + offset);
}

bool Receiver::advance(std::uint32_t number) {
  early_ |= std::uint64_t{1} << (number - contiguous_ - 1);
  if (const int arrived = std::countr_one(early_); arrived > 0) {
    contiguous_ += arrived;
    early_ = arrived < 64 ? early_ >> arrived : 0;
    gap_reported_ = false;
  }
  if (contiguous_ == last_number_) {
    state_ = State::complete;
    return true;
  }
  if (contiguous_ == window_) {
    window_ += window_segments;
    return true;
  }
  return early_ != 0 && !std::exchange(gap_reported_, true);
}

Control Receiver::acknowledge() {
  acknowledged_ = contiguous_;
  return ack(contiguous_, window_);
}

Control Receiver::terminate(RmppStatus status) {
  state_ = State::failed;
  return termination(status);
}

}  // namespace madloom::rmpp
