#include "madloom/cli/command.hpp"

#include <cstdio>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fcntl.h>
#include <unistd.h>

#include "madloom/base/text.hpp"

namespace madloom::cli {

namespace {

/// A file or socket must not get the number of a closed stdout, and so its text. The stand-ins fail
/// as closed ones do, and no child inherits them.
void reserve_standard_descriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) >= 0) continue;
    ::open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
}

}  // namespace

struct Command::Program {
  std::vector<std::shared_ptr<void>> states;
  std::function<int()> chosen;
  CLI::Option* last_option = nullptr;
  std::vector<std::string> after_dashes;
  bool takes_after_dashes = false;
};

int report(const Error& error, int status) {
  std::fprintf(stderr, "madloom: %s\n", error.message.c_str());
  return status;
}

Result<void> print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return {};
  return fail_with_errno("cannot write the output");
}

int Command::run_program(int argc, char** argv, const std::function<void(Command)>& declare) {
  reserve_standard_descriptors();
  Program program;
  CLI::App app("InfiniBand management: a virtual fabric, and tools for real and virtual ones.",
               "madloom");
  app.set_version_flag("--version", "madloom " MADLOOM_VERSION);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return fmt::format("madloom: {}\nRun with --help for more.\n", printable(error.what()));
  });
  declare(Command(app, program));

  // What follows "--" is another program's, so the parser must not see it.
  char** const dashes = std::find(argv + 1, argv + argc, std::string_view("--"));
  if (dashes != argv + argc) program.after_dashes.assign(dashes + 1, argv + argc);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
    if (!program.after_dashes.empty() && !program.takes_after_dashes) {
      throw CLI::ExtrasError(program.after_dashes);
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_clean : exit_bad_input;
  }
  if (program.chosen) return program.chosen();
  std::fputs(app.help().c_str(), stderr);
  return exit_bad_input;
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(0, 1);
  return {*app_->add_subcommand(name, summary), *program_};
}

Command& Command::option(const std::string& names, const std::string& value_name, Parser parse,
                         const std::string& help) {
  const auto take = [names, parse = std::move(parse)](const std::string& text) {
    if (auto parsed = parse(text); !parsed)
      throw CLI::ValidationError(names, parsed.error().message);
  };
  program_->last_option =
      app_->add_option_function<std::string>(names, take, help)->type_name(value_name);
  return *this;
}

Command& Command::option(const std::string& names, const std::string& value_name,
                         std::string& value, const std::string& help) {
  return option(
      names, value_name,
      [&value](const std::string& text) {
        value = text;
        return Result<void>();
      },
      help);
}

Command& Command::option(const std::string& names, const std::string& value_name,
                         std::vector<std::string>& values, const std::string& help) {
  const auto take = [&values](const CLI::results_t& words) {
    values = words;
    return true;
  };
  // CLI11's own vectors would let an option swallow the arguments that follow it.
  CLI::Option* option = app_->add_option(names, take, help)->type_name(value_name)->take_all();
  if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
  program_->last_option = option;
  return *this;
}

Command& Command::choice(const std::string& names, const std::vector<std::string>& words,
                         std::string& value, const std::string& help) {
  const std::string list = CLI::detail::join(words, "|");
  return option(
      names, list,
      [words, list, &value](const std::string& text) -> Result<void> {
        const auto found = std::ranges::find_if(
            words, [&](const auto& word) { return equal_ignoring_case(word, text); });
        if (found == words.end())
          return fail(std::errc::invalid_argument, "expected {}, not \"{}\"", list, text);
        value = *found;
        return {};
      },
      value.empty() ? help : fmt::format("{} (default: {})", help, value));
}

Command& Command::flag(const std::string& names, bool& value, const std::string& help) {
  program_->last_option = app_->add_flag_callback(
      names, [&value] { value = true; }, help);
  return *this;
}

Command& Command::required() {
  program_->last_option->required();
  return *this;
}

Command& Command::hidden() {
  program_->last_option->group("");
  return *this;
}

Command& Command::child_command(std::vector<std::string>& words) {
  const auto take = [program = program_, &words] {
    program->takes_after_dashes = true;
    words.insert(words.end(), program->after_dashes.begin(), program->after_dashes.end());
    if (words.empty()) throw CLI::RequiredError("a COMMAND after --");
  };
  app_->parse_complete_callback(take);
  return option("COMMAND", "", words, "the program to run and its arguments, after --");
}

Command& Command::examples(const std::vector<std::string>& lines) {
  app_->footer("Examples:\n  " + CLI::detail::join(lines, "\n  "));
  return *this;
}

void Command::runs(std::function<int()> action) {
  app_->callback([program = program_, action = std::move(action)] { program->chosen = action; });
}

void Command::keep(std::shared_ptr<void> value) { program_->states.push_back(std::move(value)); }

Command::Parser Command::number_parser(std::uint64_t least, std::uint64_t most,
                                       std::function<void(std::uint64_t)> store) {
  return [=, store = std::move(store)](const std::string& text) -> Result<void> {
    const auto value = parse_number(text);
    if (!value || *value < least || *value > most) {
      return fail(std::errc::invalid_argument, "expected a number from {} to {}, not \"{}\"", least,
                  most, text);
    }
    store(*value);
    return {};
  };
}

}  // namespace madloom::cli
