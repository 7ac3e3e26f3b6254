#pragma once

#include <memory>
#include <string>
#include <vector>

#include "madloom/control/interpreter.hpp"

namespace madloom {

/// The subnet manager and SA of a virtual fabric. It writes to the nodes directly, so it is no
/// manager for a real one. It has followed each change by the time that `Fabric::run` returns.
class BuiltinSm {
 public:
  /// Configures the interpreter's fabric from the end port `home`, and adds the `sa` commands. The
  /// interpreter must outlive it.
  static Result<std::unique_ptr<BuiltinSm>> start(control::Interpreter& interpreter, PortRef home);
  BuiltinSm(const BuiltinSm&) = delete;
  BuiltinSm& operator=(const BuiltinSm&) = delete;
  /// Steps aside: the fabric stays configured, and another SM may take the port. It must not happen
  /// while the fabric runs.
  ~BuiltinSm();

  /// Sentences for the user about what it cannot reach, and about LIDs that it had to replace.
  std::vector<std::string> warnings() const;

  /// Adds `sa` commands that only say that there is no built-in SA.
  static void add_refusing_commands(control::Interpreter& interpreter);

 private:
  class Master;

  BuiltinSm(control::Interpreter& interpreter, std::unique_ptr<Master> master);
  static void add_commands(control::Interpreter& interpreter, Master* master);

  control::Interpreter& interpreter_;
  std::unique_ptr<Master> master_;
};

}  // namespace madloom
