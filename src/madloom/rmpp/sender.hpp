#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "madloom/base/time.hpp"

namespace madloom::rmpp {

/// How long a sender waits for an ACK, given the timeout of its send.
constexpr Duration ack_timeout(Duration send_timeout) {
  constexpr Duration longest = std::chrono::seconds(2);
  return send_timeout > Duration::zero() && send_timeout < longest ? send_timeout : longest;
}

/// Decides which segments of one transfer to send. Its owner keeps the bytes and the timer.
class Sender {
 public:
  enum class AckResult : std::uint8_t {
    no_progress,
    progress,         ///< Start the timer again.
    finished,         ///< Every segment is acknowledged. Said again for a repeated final ACK.
    segment_too_big,  ///< Abort the transfer.
  };

  /// A window above 1 is for the response of a double-sided transfer, whose requester granted it.
  Sender(std::uint32_t segments, unsigned retries, std::uint32_t first_window = 1);

  bool finished() const { return acknowledged_ == segments_; }
  bool has_segment() const { return repair_due_ || next_ <= std::min(window_, segments_); }
  /// The number of the next segment to transmit.
  std::optional<std::uint32_t> poll_segment() {
    if (!has_segment()) return std::nullopt;
    return std::exchange(repair_due_, false) ? acknowledged_ + 1 : next_++;
  }

  AckResult handle_ack(std::uint32_t segment, std::uint32_t window);
  /// Goes back to the first unacknowledged segment. False if no retry is left.
  [[nodiscard]] bool handle_timeout();
  /// The response has begun, which shows that the whole request arrived.
  void handle_response();

  /// Sends a finished request again, because its response never came.
  void restart();

 private:
  std::uint32_t segments_;
  unsigned retries_;
  unsigned retries_left_;
  std::uint32_t window_;
  std::uint32_t widest_window_;  // A peer that remembers the transfer answers a restart from here.
  std::uint32_t acknowledged_ = 0;
  std::uint32_t next_ = 1;
  unsigned repairs_ = 0;  // Of the current gap.
  bool repair_due_ = false;
};

}  // namespace madloom::rmpp
