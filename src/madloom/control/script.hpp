#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "madloom/control/interpreter.hpp"

namespace madloom::control {

/// A command and where it was written, as "FILE:LINE".
using Line = Topology::Command;

/// The commands that one line stands for: itself, or for `!FILE` all of that file's.
Result<std::vector<Line>> expand(const Line& line);

/// Says where a failed command was written.
Error locate(const Line& line, const Error& error);

/// Runs lines in a fabric's own time: `Wait` holds back the lines after it, and nothing else.
class Script final : public Resident {
 public:
  /// Gets the output of each line, or the error of one. An error drops the lines after it.
  using Listener = std::function<void(const Result<Output>&)>;

  Script(Interpreter& interpreter, Listener listener);
  ~Script() override;

  /// They run at the fabric's next `run`, after any that are still waiting.
  Result<void> append(const std::vector<Line>& lines);

  TimePoint next_deadline() const override { return lines_.empty() ? never : resume_at_; }
  void step(TimePoint now) override;

 private:
  Interpreter& interpreter_;
  Listener listener_;
  std::deque<Line> lines_;
  TimePoint resume_at_ = TimePoint::min();
};

}  // namespace madloom::control
