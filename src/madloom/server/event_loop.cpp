#include "madloom/server/event_loop.hpp"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/steady_timer.hpp>

namespace madloom {

struct EventLoop::Context {
  asio::io_context io{ASIO_CONCURRENCY_HINT_UNSAFE};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{io.get_executor()};
  asio::steady_timer timer{io};
  TimePoint timer_deadline = never;
};

struct EventLoop::Watch::State : std::enable_shared_from_this<State> {
  State(asio::io_context& io, int fd) : descriptor(io, fd) {}

  void arm() {
    descriptor.async_wait(condition, [self = shared_from_this()](std::error_code error) {
      if (error || !self->descriptor.is_open()) return;
      self->callback();
      if (self->descriptor.is_open()) self->arm();
    });
  }

  asio::posix::stream_descriptor descriptor;
  asio::posix::descriptor_base::wait_type condition{};
  std::function<void()> callback;
};

EventLoop::Watch::~Watch() {
  if (state_) state_->descriptor.release();
}

EventLoop::EventLoop() : context_(std::make_unique<Context>()) {}

EventLoop::~EventLoop() = default;

EventLoop::Watch EventLoop::watch(int fd, std::function<void()> callback, Condition condition) {
  using Descriptor = asio::posix::descriptor_base;
  Watch watch;
  watch.state_ = std::make_shared<Watch::State>(context_->io, fd);
  watch.state_->condition =
      condition == Condition::readable ? Descriptor::wait_read : Descriptor::wait_error;
  watch.state_->callback = std::move(callback);
  watch.state_->arm();
  return watch;
}

void EventLoop::poll() {
  // A client that floods its socket must not keep the caller from its other work.
  constexpr int most = 64;
  for (int count = 0; count < most && context_->io.poll_one() > 0;) ++count;
}

void EventLoop::wait_until(TimePoint deadline) {
  if (deadline < context_->timer_deadline) {
    context_->timer_deadline = deadline;
    context_->timer.expires_at(deadline);
    context_->timer.async_wait([this](std::error_code error) {
      if (!error) context_->timer_deadline = never;
    });
  }
  context_->io.run_one();
}

}  // namespace madloom
