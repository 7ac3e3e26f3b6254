#include "madloom/control/interpreter.hpp"

#include <algorithm>
#include <cctype>

#include "madloom/base/text.hpp"

namespace madloom::control {

std::function<Result<Output>(Arguments&)> without_arguments(std::function<std::string()> run) {
  return [run = std::move(run)](Arguments& arguments) -> Result<Output> {
    if (auto read = arguments.finish(); !read) return fail(read.error());
    return Output{run()};
  };
}

Interpreter::Interpreter(Fabric& fabric) : fabric_(fabric) {
  add_cabling_commands(*this);
  add_fault_commands(*this);
  add_inspection_commands(*this);
  add({"Wait", "TIME", "pause a script; a number alone is seconds", [](Arguments& arguments) {
         const Duration pause = arguments.time(std::chrono::seconds(1));
         return arguments.finish().and_then([&] { return Result<Output>(Output{.pause = pause}); });
       }});
  add({"Start", "[network]", "nothing, since the fabric is always running",
       [](Arguments&) { return Output{}; }});
  add({"Help", "", "this list", without_arguments([this] { return help(); })});
}

void Interpreter::add(Command command) {
  const auto same = std::ranges::find(commands_, command.name, &Command::name);
  (same == commands_.end() ? commands_.emplace_back() : *same) = std::move(command);
}

Result<Output> Interpreter::execute(std::string_view line) {
  auto words = split_words(line);
  if (!words) return fail(words.error());
  if (words->empty()) return Output{};
  const auto command = take_command(*words);
  if (!command) return fail(command.error());

  fabric_.transit().traffic.accrue(fabric_.now());
  Arguments arguments(fabric_.network(), std::move(*words));
  auto output = (*command)->run(arguments);
  if (!output) return fail(output.error().code, "{}: {}", (*command)->name, output.error().message);
  fabric_.run();
  return output;
}

Result<const Command*> Interpreter::take_command(std::vector<std::string>& words) const {
  const std::string first = words.front() == "?" ? "help" : words.front();
  const std::string both = words.size() > 1 ? first + " " + words[1] : first;
  std::vector<const Command*> abbreviated;
  for (const Command& command : commands_) {
    const bool has_two_words = command.name.find(' ') != std::string_view::npos;
    if (equal_ignoring_case(command.name, has_two_words ? both : first)) {
      words.erase(words.begin(), words.begin() + (has_two_words ? 2 : 1));
      return &command;
    }
    if (!has_two_words && equal_ignoring_case(command.name.substr(0, first.size()), first)) {
      abbreviated.push_back(&command);
    }
  }
  // Scripts for ibsim count on its own commands, which have capitals, to win.
  const auto is_ibsims = [](const Command* command) {
    return std::isupper(command->name.front()) != 0;
  };
  if (std::ranges::any_of(abbreviated, is_ibsims))
    std::erase_if(abbreviated, std::not_fn(is_ibsims));
  if (abbreviated.size() == 1) {
    words.erase(words.begin());
    return abbreviated.front();
  }
  if (abbreviated.empty())
    return refuse("unknown command \"{}\"; `help` lists them", printable(first));
  return refuse("\"{}\" could be {} or {}", first, abbreviated[0]->name, abbreviated[1]->name);
}

std::string Interpreter::help() const {
  std::string text;
  for (const Command& command : commands_) {
    text += fmt::format("{:<48} {}\n", fmt::format("{} {}", command.name, command.parameters),
                        command.summary);
  }
  return text + fmt::format("{:<48} {}\n", "!FILE", "run the commands in a file");
}

}  // namespace madloom::control
