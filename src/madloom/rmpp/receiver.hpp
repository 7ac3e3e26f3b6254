#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "madloom/base/time.hpp"
#include "madloom/rmpp/packets.hpp"

namespace madloom::rmpp {

inline constexpr std::uint32_t window_segments = 64;
inline constexpr Duration total_transfer_time = std::chrono::seconds(40);
/// The final ACK may be lost, so a finished transfer is remembered long enough to repeat it.
inline constexpr Duration linger_time = std::chrono::seconds(10);
/// After this much silence the last ACK is repeated, and again at doubling intervals. A lost ACK or
/// a lost last segment is then mended before the requester's own timer runs out.
inline constexpr Duration first_reminder = std::chrono::milliseconds(50);

/// Reassembles one transfer. Its owner finds it by key, sends its answers and keeps its timer.
/// Every packet given to it is DATA in which `find_fault` found nothing.
class Receiver {
 public:
  enum class State : std::uint8_t { receiving, complete, failed };

  /// Forgets any earlier transfer, but keeps its buffer. `handle_data` must get `first` next.
  void start(Bytes first, TimePoint now);

  /// Whether the segment is in the window and has not come before.
  bool is_new(Bytes packet) const;
  /// `limit_bytes` is the size that the whole message may reach.
  std::optional<Control> handle_data(Bytes packet, std::size_t limit_bytes, TimePoint now);
  /// While receiving.
  TimePoint next_deadline() const;
  Control handle_timeout(TimePoint now);

  /// Whether a first segment with this transfer's key starts some other message.
  bool is_replaced_by(Bytes first) const;

  State state() const { return state_; }
  TimePoint last_progress() const { return last_progress_; }
  /// Of the first segment, for making control packets.
  Bytes header() const { return header_; }
  /// The first segment's header and then the data. The owner may take it once it is complete.
  Buffer& message() { return message_; }

 private:
  bool accept_length(Bytes packet);
  void store(Bytes packet, std::size_t offset, std::size_t size);
  /// True if an ACK is due.
  bool advance(std::uint32_t number);
  Control acknowledge();
  Control terminate(RmppStatus status);

  State state_ = State::failed;
  Geometry geometry_;
  std::array<std::uint8_t, 64> header_{};
  Buffer message_;

  std::uint32_t contiguous_ = 0;
  std::uint32_t acknowledged_ = 0;
  std::uint32_t window_ = 1;
  std::uint64_t early_ = 0;  // Bit 0 is the segment after `contiguous_`.
  static_assert(window_segments <= 64);
  bool gap_reported_ = false;

  std::uint32_t last_number_ = 0;  // Zero until announced or seen.
  std::size_t last_payload_bytes_ = 0;

  TimePoint give_up_at_;
  TimePoint last_progress_;
  Duration reminder_after_{};
};

}  // namespace madloom::rmpp
