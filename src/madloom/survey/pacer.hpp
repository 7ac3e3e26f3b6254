#pragma once

#include "madloom/async/task_group.hpp"
#include "madloom/client/requester.hpp"

namespace madloom {

/// Decides when each request of a sweep may leave. A request needs room in its lane, which stands
/// for one node's queue, and in the total window.
///
/// The window starts at 4, grows with each timely reply, and halves when a request needed a retry.
/// A request that is long overdue is no longer on the wire, so it gives its room back: that is why
/// many silent nodes cost no more time than one. The pacer must outlive its lanes' turns.
class Pacer {
 public:
  class Turn;

  static constexpr unsigned first_window = 4;

  /// It must outlive its turns.
  struct Lane {
    unsigned width = 2;
    /// Its requests go to nodes that are not known yet, so one's silence says nothing of the next.
    bool is_shared = false;
    unsigned taken = 0;
    unsigned timeouts_in_a_row = 0;
    List<Turn> waiting;
  };

  /// `timeout` is that of one try.
  Pacer(Requester& requester, unsigned max_window, Duration timeout);

  unsigned window() const { return static_cast<unsigned>(window_); }

 private:
  Duration patience() const;
  void admit();
  void learn(Duration round_trip, TimePoint now);
  Task<> release_overdue();

  Requester& requester_;
  double max_window_;
  double min_window_;
  double window_;
  Duration timeout_;
  Duration usual_round_trip_{};
  bool has_seen_loss_ = false;
  TimePoint halved_at_ = TimePoint::min();
  unsigned silent_rounds_ = 0;
  unsigned taken_ = 0;
  List<Turn> waiting_;
  List<Turn> sent_;  // Oldest first.
  Signal has_sent_;
  TaskGroup tasks_;
};

/// Await it, then send one request. Destroying it gives its room to the next.
class [[nodiscard]] Pacer::Turn : public Suspension {
 public:
  enum class Queue : std::uint8_t { last, first };

  Turn(Pacer& pacer, Lane& lane, Queue queue = Queue::last)
      : pacer_(pacer), lane_(lane), queue_(queue) {}
  ~Turn() override;

  bool await_ready();
  void await_suspend(std::coroutine_handle<> awaiter);
  void await_resume();

  /// Tells the pacer that the reply has come.
  void answered();
  /// Likewise that the request has used up its tries: the silence is a dead node's, and no stall.
  void timed_out() { pacer_.silent_rounds_ = 0; }

 private:
  friend class Pacer;

  void enter_lane();
  void enter_window();
  void leave_lane();
  void leave_window();

  Pacer& pacer_;
  Lane& lane_;
  Queue queue_;
  bool is_in_lane_ = false;
  bool is_in_window_ = false;
  TimePoint sent_at_;
};

}  // namespace madloom
