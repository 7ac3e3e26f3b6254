#include "madloom/survey/pacer.hpp"

#include <algorithm>

namespace madloom {
namespace {

/// Longer than a full queue takes in an agent of ordinary speed.
constexpr Duration least_patience = std::chrono::milliseconds(2);
constexpr unsigned max_patience_doublings = 4;

}  // namespace

Pacer::Pacer(Requester& requester, unsigned max_window, Duration timeout)
    : requester_(requester),
      max_window_(std::max(max_window, 1U)),
      min_window_(std::min<double>(first_window, max_window_)),
      window_(min_window_),
      timeout_(timeout),
      has_sent_(requester),
      tasks_(requester) {
  tasks_.spawn(release_overdue());
}

// While nothing at all comes back, the whole path may be stalled, and more would only pile up.
Duration Pacer::patience() const {
  return std::max(least_patience, 4 * usual_round_trip_) * (1 << silent_rounds_);
}

void Pacer::admit() {
  while (taken_ < window() && !waiting_.empty()) {
    Turn& turn = waiting_.pop_front();
    turn.enter_window();
    requester_.scheduler().post(turn);
  }
}

void Pacer::learn(Duration round_trip, TimePoint now) {
  silent_rounds_ = 0;
  if (round_trip < timeout_) {
    usual_round_trip_ += (std::min(round_trip, patience()) - usual_round_trip_) / 8;
    window_ = std::min(max_window_, window_ + (has_seen_loss_ ? 1 / window_ : 1));
  } else if (now - round_trip >= halved_at_) {
    // What was sent before the last cut says nothing about the window since.
    window_ = std::max(min_window_, window_ / 2);
    halved_at_ = now;
    has_seen_loss_ = true;
  }
}

Task<> Pacer::release_overdue() {
  for (;;) {
    while (sent_.empty()) co_await has_sent_.wait();
    const TimePoint now = requester_.now();
    const Duration allowed = patience();
    bool has_released = false;
    TimePoint next = now;
    while (!sent_.empty()) {
      Turn& oldest = sent_.pop_front();
      if (oldest.sent_at_ + allowed > now) {
        sent_.push_front(oldest);
        next = oldest.sent_at_ + allowed;
        break;
      }
      has_released = true;
      if (oldest.lane_.is_shared) oldest.leave_lane();
      oldest.leave_window();
    }
    if (has_released && sent_.empty() && silent_rounds_ < max_patience_doublings) ++silent_rounds_;
    if (next > now) co_await requester_.scheduler().sleep_until(next);
  }
}

Pacer::Turn::~Turn() {
  unlink();
  leave_lane();
  leave_window();
}

bool Pacer::Turn::await_ready() {
  if (lane_.taken >= lane_.width || pacer_.taken_ >= pacer_.window()) return false;
  ++lane_.taken;
  is_in_lane_ = true;
  enter_window();
  return true;
}

void Pacer::Turn::await_suspend(std::coroutine_handle<> awaiter) {
  coroutine = awaiter;
  if (lane_.taken < lane_.width) return enter_lane();
  queue_ == Queue::first ? lane_.waiting.push_front(*this) : lane_.waiting.push_back(*this);
}

void Pacer::Turn::await_resume() {
  sent_at_ = pacer_.requester_.now();
  pacer_.sent_.push_back(*this);
  pacer_.has_sent_.notify_all();
}

void Pacer::Turn::answered() {
  const TimePoint now = pacer_.requester_.now();
  pacer_.learn(now - sent_at_, now);
}

void Pacer::Turn::enter_lane() {
  ++lane_.taken;
  is_in_lane_ = true;
  // The shared lane is the narrowest part of a discovery, and all other work comes out of it.
  lane_.is_shared ? pacer_.waiting_.push_front(*this) : pacer_.waiting_.push_back(*this);
  pacer_.admit();
}

void Pacer::Turn::enter_window() {
  ++pacer_.taken_;
  is_in_window_ = true;
}

void Pacer::Turn::leave_lane() {
  if (!std::exchange(is_in_lane_, false)) return;
  --lane_.taken;
  if (!lane_.waiting.empty()) lane_.waiting.pop_front().enter_lane();
}

void Pacer::Turn::leave_window() {
  if (!std::exchange(is_in_window_, false)) return;
  --pacer_.taken_;
  pacer_.admit();
}

}  // namespace madloom
