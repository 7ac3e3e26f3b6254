#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "madloom/control/arguments.hpp"
#include "madloom/fabric/fabric.hpp"

namespace madloom::control {

struct Output {
  std::string text;
  Duration pause{};  ///< How long a script waits before its next line.
};

struct Command {
  std::string_view name;  ///< One word or two.
  std::string_view parameters;
  std::string_view summary;
  /// It changes nothing unless it succeeds.
  std::function<Result<Output>(Arguments&)> run;
};

/// Makes a command of a function that takes nothing and gives the output.
std::function<Result<Output>(Arguments&)> without_arguments(std::function<std::string()> run);

/// Runs control commands on a fabric, which must outlive it.
class Interpreter {
 public:
  /// Knows every command that needs only the fabric.
  explicit Interpreter(Fabric& fabric);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  /// Takes the place of any command of the same name.
  void add(Command command);

  /// A blank line or a comment does nothing. The fabric has done all that takes no time when this
  /// returns, unless it is a resident of the fabric that calls.
  Result<Output> execute(std::string_view line);

  Fabric& fabric() const { return fabric_; }

 private:
  Result<const Command*> take_command(std::vector<std::string>& words) const;
  std::string help() const;

  Fabric& fabric_;
  std::vector<Command> commands_;
};

void add_cabling_commands(Interpreter& interpreter);
void add_fault_commands(Interpreter& interpreter);
void add_inspection_commands(Interpreter& interpreter);

/// The output of `stats`.
std::string stats_json(Fabric& fabric, std::size_t clients);

}  // namespace madloom::control
