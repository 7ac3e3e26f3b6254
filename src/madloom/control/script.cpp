#include "madloom/control/script.hpp"

#include "madloom/base/text.hpp"
#include "madloom/topology/text_file.hpp"

namespace madloom::control {
namespace {

constexpr unsigned max_depth = 16;
constexpr std::size_t max_lines = 1'000'000;

struct Expansion {
  std::vector<Line> lines;
  std::size_t lines_read = 0;

  Result<void> add(Line line, unsigned depth) {
    if (++lines_read > max_lines)
      return fail(locate(line, refuse("a script has at most {} lines", max_lines).value()));
    if (auto repaired = repair_copied_text(line.text)) line.text = std::move(*repaired);
    const std::string_view text = trim(line.text);
    if (!text.starts_with('!')) {
      lines.push_back(std::move(line));
      return {};
    }
    if (depth == max_depth) {
      return fail(locate(
          line, refuse("scripts nest more than {} deep: does one run itself?", max_depth).value()));
    }
    std::string path(trim(text.substr(1)));
    if (path.size() > 1 && path.starts_with('"') && path.ends_with('"'))
      path = path.substr(1, path.size() - 2);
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
  if (auto readable = check_encoding(line.text, line.location); !readable)
    return fail(readable.error());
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
