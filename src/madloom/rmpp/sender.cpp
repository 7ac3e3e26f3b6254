#include "madloom/rmpp/sender.hpp"

#include <algorithm>

namespace madloom::rmpp {
namespace {

// A peer that rejects a segment and repeats its ACK must not keep the two of us busy for ever.
constexpr unsigned max_repairs_per_gap = 8;

}  // namespace

Sender::Sender(std::uint32_t segments, unsigned retries, std::uint32_t first_window)
    : segments_(segments),
      retries_(retries),
      retries_left_(retries),
      window_(std::max(first_window, 1U)),
      widest_window_(window_) {}

Sender::AckResult Sender::handle_ack(std::uint32_t segment, std::uint32_t window) {
  if (segment > segments_ || segment > widest_window_) return AckResult::segment_too_big;
  if (window < window_ || segment < acknowledged_) return AckResult::no_progress;

  const bool advanced = segment > acknowledged_;
  const bool opened = window > window_ && window_ < segments_;
  if (advanced) {
    acknowledged_ = segment;
    next_ = std::max(next_, segment + 1);
    retries_left_ = retries_;
    repairs_ = 0;
  }
  // An ACK short of what was sent that opens nothing reports a gap. Repairing it now saves the
  // wait for the timer, and one segment is enough for a receiver that keeps the early ones.
  repair_due_ = window == window_ && segment + 1 < next_ && repairs_ < max_repairs_per_gap;
  if (repair_due_) ++repairs_;
  window_ = window;
  widest_window_ = std::max(widest_window_, window);

  if (finished()) return AckResult::finished;
  return advanced || opened ? AckResult::progress : AckResult::no_progress;
}

bool Sender::handle_timeout() {
  if (retries_left_ == 0) return false;
  --retries_left_;
  next_ = acknowledged_ + 1;
  repair_due_ = false;
  return true;
}

void Sender::handle_response() {
  acknowledged_ = segments_;
  next_ = segments_ + 1;
  repair_due_ = false;
}

void Sender::restart() {
  const std::uint32_t widest_window = widest_window_;
  *this = Sender(segments_, retries_);
  widest_window_ = widest_window;
}

}  // namespace madloom::rmpp
