#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace madloom {

/// The part of a task's promise that does not depend on its value.
struct TaskState {
  struct Finish : std::suspend_always {
    std::coroutine_handle<> await_suspend(std::coroutine_handle<>) const noexcept { return next; }
    std::coroutine_handle<> next;
  };

  static std::suspend_always initial_suspend() noexcept { return {}; }
  Finish final_suspend() const noexcept { return {{}, awaiter}; }
  void unhandled_exception() { exception = std::current_exception(); }

  std::coroutine_handle<> awaiter = std::noop_coroutine();
  std::exception_ptr exception;
};

template <class T>
struct TaskValue : TaskState {
  void return_value(T result) { value.emplace(std::move(result)); }
  std::optional<T> value;
};

template <>
struct TaskValue<void> : TaskState {
  void return_void() {}
};

/// A coroutine that starts when it is awaited. The task owns it: destroying the task cancels the
/// coroutine wherever it is suspended, with everything that it awaits.
template <class T = void>
class [[nodiscard]] Task {
 public:
  using Value = T;

  struct promise_type : TaskValue<T> {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
  };

  Task() = default;
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&& other) noexcept {
    Task replaced(std::move(other));
    std::swap(handle_, replaced.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  /// For an owner that is no coroutine: runs the task up to its first suspension.
  void start() { handle_.resume(); }
  bool is_done() const { return handle_.done(); }
  /// The value of a task that is done. What the task threw is thrown again.
  T take() {
    promise_type& promise = handle_.promise();
    if (promise.exception) std::rethrow_exception(promise.exception);
    if constexpr (!std::is_void_v<T>) return std::move(*promise.value);
  }

  static bool await_ready() { return false; }
  // A task that finishes at once returns to its awaiter instead of resuming it, so a loop of such
  // tasks does not grow the stack, even in a build without tail calls.
  bool await_suspend(std::coroutine_handle<> awaiter) {
    start();
    if (is_done()) return false;
    handle_.promise().awaiter = awaiter;
    return true;
  }
  T await_resume() { return take(); }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace madloom
