#include "madloom/control/script.hpp"

#include "madloom/base/text.hpp"
#include "madloom/topology/scanner.hpp"
#include "madloom/topology/terminal_log.hpp"
#include "madloom/topology/text_file.hpp"

namespace madloom::control {
namespace {

constexpr unsigned max_depth = 16;
constexpr std::size_t max_lines = 1'000'000;

/// What follows the '!', without its quotes or its comment.
std::string_view script_name(std::string_view text) {
  Scanner scanner(text);
  if (scanner.peek() == '"' || scanner.peek() == '\'') {
    const std::string_view name = scanner.name("the file's name");
    if (scanner.ok() && scanner.at_end_or_comment()) return name;
  }
  return trim(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
}

/// Whether what was typed at a shell's prompt only shows or starts a script, as in a log of one.
/// Anything else may have been meant for the fabric, and to skip it would be to lose it.
bool only_frames_script(std::string_view typed) {
  typed = trim(typed.substr(0, typed.find('<')));
  return typed.empty() || typed.ends_with(" ctl") ||
         is_one_of(Scanner(typed).word(), {"cat", "less", "more", "ls", "cd", "exit", "logout"});
}

struct Expansion {
  std::vector<Line> lines;
  std::size_t lines_read = 0;

  Result<void> add(Line line, unsigned depth) {
    if (++lines_read > max_lines)
      return fail(locate(line, refuse("a script has at most {} lines", max_lines).value()));
    if (auto repaired = repair_copied_text(line.text)) line.text = std::move(*repaired);
    const std::string_view text = without_console_prompt(line.text);
    // Only a script, and no command on its own, can be part of a terminal's log.
    const auto typed = typed_at_prompt(text);
    if (typed && !only_frames_script(*typed)) {
      return fail(locate(
          line, refuse("a control command stands alone: leave out the shell's prompt").value()));
    }
    if (!line.location.empty() && (typed || is_log_message(text))) return {};
    if (!text.starts_with('!')) {
      lines.push_back(std::move(line));
      return {};
    }
    if (depth == max_depth) {
      return fail(locate(
          line, refuse("scripts nest more than {} deep: does one run itself?", max_depth).value()));
    }
    const std::string path = path_of_included(line.location, script_name(text.substr(1)));
    const auto content = read_text_file(path);
    if (!content) return fail(locate(line, content.error()));
    if (auto readable = check_encoding(*content, path); !readable) return readable;
    Lines file(*content);
    while (const auto next = file.next()) {
      auto added = add({std::string(*next), fmt::format("{}:{}", printable(path), file.number())},
                       depth + 1);
      if (!added) return added;
    }
    return {};
  }
};

}  // namespace

Result<std::vector<Line>> expand(const Line& line) {
  const std::string file = line.location.substr(0, line.location.rfind(':'));
  if (auto readable = check_encoding(line.text, file); !readable) return fail(readable.error());
  Expansion expansion;
  // A line from a pipe may still hold a byte order mark, or carriage returns between commands.
  Lines parts(line.text);
  while (const auto part = parts.next()) {
    if (auto added = expansion.add({std::string(*part), line.location}, 0); !added)
      return fail(added.error());
  }
  return std::move(expansion.lines);
}

Error locate(const Line& line, const Error& error) {
  return line.location.empty() ? error : Error{error.code, line.location + ": " + error.message};
}

Script::Script(Interpreter& interpreter, Listener listener)
    : interpreter_(interpreter), listener_(std::move(listener)) {
  interpreter_.fabric().add_resident(*this);
}

Script::~Script() { interpreter_.fabric().remove_resident(*this); }

Result<void> Script::append(const std::vector<Line>& lines) {
  for (const Line& line : lines) {
    const auto expanded = expand(line);
    if (!expanded) return fail(expanded.error());
    lines_.insert(lines_.end(), expanded->begin(), expanded->end());
  }
  return {};
}

// One line a step, so that the fabric reacts to each before the next.
void Script::step(TimePoint now) {
  const Line line = std::move(lines_.front());
  lines_.pop_front();
  const auto output = interpreter_.execute(line.text);
  if (!output) {
    lines_.clear();
    return listener_(fail(locate(line, output.error())));
  }
  resume_at_ = now + output->pause;
  listener_(output);
}

}  // namespace madloom::control
