#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "madloom/base/result.hpp"

namespace CLI {
class App;
}

namespace madloom::cli {

/// The program's exit statuses.
inline constexpr int exit_clean = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_incomplete = 3;

/// Prints the error to stderr, and returns the status.
int report(const Error& error, int status = exit_failed);

/// Writes to stdout at once.
Result<void> print(std::string_view text);

/// Declares a command and its options. It keeps CLI11's headers out of every other file.
///
/// `names` is "-C,--ca" for an option, or a bare "TOPOLOGY" for a positional argument. The values
/// that options fill in must last until the command has run: see `state`.
class Command {
 public:
  /// Takes an option's text, or says what is wrong with it.
  using Parser = std::function<Result<void>(const std::string&)>;

  /// Declares the commands of the program, and runs the one that the arguments name.
  static int run_program(int argc, char** argv, const std::function<void(Command)>& declare);

  Command subcommand(const std::string& name, const std::string& summary);

  /// A value-initialised `T` that lasts as long as the program's commands.
  template <class T>
  T& state() {
    auto value = std::make_shared<T>();
    keep(value);
    return *value;
  }

  Command& option(const std::string& names, const std::string& value_name, Parser parse,
                  const std::string& help);
  Command& option(const std::string& names, const std::string& value_name, std::string& value,
                  const std::string& help);
  /// An option that may be repeated, or a positional argument that takes all remaining words.
  Command& option(const std::string& names, const std::string& value_name,
                  std::vector<std::string>& values, const std::string& help);
  /// One of a few words. What `value` holds now is the default.
  Command& choice(const std::string& names, const std::vector<std::string>& words,
                  std::string& value, const std::string& help);
  Command& flag(const std::string& names, bool& value, const std::string& help);

  /// Decimal, or hexadecimal after "0x".
  template <class Number>
  Command& number(const std::string& names, Number& value, std::uint64_t least, std::uint64_t most,
                  const std::string& help) {
    return option(
        names, "N",
        number_parser(least, most,
                      [&value](std::uint64_t parsed) { value = static_cast<Number>(parsed); }),
        help);
  }

  /// The option declared last must be given.
  Command& required();
  /// The option declared last is left out of the help.
  Command& hidden();
  /// Another program's command line, which must be given. It is the last positional argument.
  Command& child_command(std::vector<std::string>& words);
  /// Shown at the end of the help, one a line.
  Command& examples(const std::vector<std::string>& lines);

  /// What the command does once its options are filled in. It returns the exit status.
  void runs(std::function<int()> action);

 private:
  struct Program;

  Command(CLI::App& app, Program& program) : app_(&app), program_(&program) {}
  void keep(std::shared_ptr<void> value);
  static Parser number_parser(std::uint64_t least, std::uint64_t most,
                              std::function<void(std::uint64_t)> store);

  CLI::App* app_;
  Program* program_;
};

}  // namespace madloom::cli
