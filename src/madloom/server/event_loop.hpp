#pragma once

#include <functional>
#include <memory>

#include "madloom/base/time.hpp"

namespace madloom {

/// Calls back when descriptors are ready. It keeps Asio's headers out of every other file.
class EventLoop {
 public:
  enum class Condition : std::uint8_t { readable, broken };

  /// Calls back until it is destroyed, which its own callback may do. It must not outlive the loop
  /// or the descriptor.
  class Watch {
   public:
    Watch() = default;
    Watch(Watch&&) = default;
    Watch& operator=(Watch&& other) noexcept {
      state_.swap(other.state_);
      return *this;
    }
    ~Watch();

   private:
    friend class EventLoop;
    struct State;
    std::shared_ptr<State> state_;
  };

  EventLoop();
  ~EventLoop();

  /// Makes the descriptor non-blocking.
  [[nodiscard]] Watch watch(int fd, std::function<void()> callback,
                            Condition condition = Condition::readable);

  /// Runs the callbacks that are ready, a bounded number of them.
  void poll();
  /// Sleeps until a callback has run or the deadline has come. It may return earlier.
  void wait_until(TimePoint deadline);

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

}  // namespace madloom
