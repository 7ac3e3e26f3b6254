#include "madloom/topology/terminal_log.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "madloom/topology/scanner.hpp"
#include "madloom/topology/text_file.hpp"

namespace madloom {
namespace {

constexpr char escape = '\x1B';

/// ECMA-48's three kinds: "ESC [ 1;31 m", "ESC ] TITLE BEL" and "ESC ( B". None passes a line's
/// end.
std::size_t length_of_code(std::string_view text) {
  const auto skip = [&](std::size_t at, char least, char most) {
    while (at < text.size() && text[at] >= least && text[at] <= most) ++at;
    return at;
  };
  if (text.substr(1).starts_with(']')) {
    const std::size_t end = std::min(text.find_first_of("\a\x1B\r\n", 1), text.size());
    return end + text.substr(end).starts_with('\a');
  }
  const std::size_t last = text.substr(1).starts_with('[') ? skip(2, '0', '?') : skip(1, '!', '/');
  return last + (last < text.size() && text[last] >= '0' && text[last] <= '~');
}

std::string without_terminal_codes(std::string_view text) {
  std::string plain;
  for (std::size_t at = text.find(escape); at != npos; at = text.find(escape)) {
    plain += text.substr(0, at);
    text.remove_prefix(at + length_of_code(text.substr(at)));
  }
  return plain += text;
}

bool has_unquoted_no_break_space(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line.substr(at).starts_with(no_break_space)) return true;
    if (line[at] != '"' && line[at] != '\'') continue;
    // An apostrophe closes nothing, and a quote that is never closed is an ordinary character.
    std::size_t close = line.find(line[at], at + 1);
    while (close < line.size() - 1 && line[at] == '\'' && Scanner::is_letter(line[close + 1])) {
      close = line.find('\'', close + 1);
    }
    if (close == npos) return line.find(no_break_space, at) != npos;
    at = close;
  }
  return false;
}

void append_with_plain_spaces(std::string& text, std::string_view line) {
  if (has_unquoted_no_break_space(line)) {
    for (auto at = line.find(no_break_space); at != npos; at = line.find(no_break_space)) {
      text.append(line.substr(0, at)).push_back(' ');
      line.remove_prefix(at + no_break_space.size());
    }
  }
  text += line;
}

/// Where a warning starts, unless its words are within a description.
std::size_t start_of_warning(std::string_view line) {
  const std::size_t start = line.find("ibwarn: [");
  if (start == npos || start == 0) return start;
  const bool is_quoted =
      line.find('"', start) != npos || line.ends_with('\'') || line.ends_with("' )");
  return is_quoted ? npos : start;
}

/// Whether what precedes a warning is the first part of a line of ibnetdiscover's, and no prompt,
/// time stamp or typed remark.
bool is_interrupted_output(std::string_view before) {
  const auto starts_like = [](std::string_view text, std::string_view start) {
    return text.starts_with(start) || start.starts_with(text);
  };
  const std::string_view outside_quotes = before.substr(0, before.find('"'));
  if (before.empty() || outside_quotes.find(':') != npos) return false;
  if (const std::size_t hash = before.find('#'); hash != npos) {
    const std::string_view remark = trim(before.substr(hash + 1));
    if (!starts_like(remark, "\"") && !starts_like(remark, "lid ")) return false;
  }
  if (before.front() == '[') return before.size() == 1 || Scanner::is_digit(before[1]);
  constexpr std::array starts{
      "Switch",  "Ca",     "Rt",          "SW ",         "CA ",     "RT ",    "DR path",
      "vendid=", "devid=", "sysimgguid=", "switchguid=", "caguid=", "rtguid="};
  return std::ranges::any_of(starts, [&](auto start) { return starts_like(before, start); });
}

/// "root@host:~", "[me@host folder]" or "host:~ ", or a switch's "name [standalone: master] ".
bool is_start_of_prompt(std::string_view head) {
  Scanner words(head);
  std::string_view word = words.word();
  // "(base)" and "[42]" come first, but so does the number of a port.
  const bool is_numbered = word.size() > 1 && word[0] == '[' && Scanner::is_digit(word[1]);
  if (word.starts_with('(') || (is_numbered && word.ends_with(']'))) word = words.word();
  const bool has_folder = word.find(":~") != npos || word.find(":/") != npos;
  const bool has_user = word.find('@', 1) != npos && !is_numbered;
  const bool has_role = words.peek() == '[' && words.word().ends_with(':');
  return !word.starts_with('!') && (has_folder || has_user || has_role);
}

}  // namespace

std::optional<std::string> repair_copied_text(std::string_view text) {
  // A search goes by the first letter, and 'w' is far rarer than 'i'.
  if (text.find(escape) == npos && text.find(no_break_space) == npos &&
      text.find("warn: [") == npos) {
    return std::nullopt;
  }
  const std::string plain = without_terminal_codes(text);
  std::string repaired;
  std::size_t joined_lines = 0;
  for (Lines lines(plain); const auto line = lines.next();) {
    const std::size_t warning = start_of_warning(*line);
    const std::string_view kept = line->substr(0, warning);
    append_with_plain_spaces(repaired, kept);
    if (warning != npos && (joined_lines > 0 || is_interrupted_output(kept))) {
      ++joined_lines;
    } else if (!lines.is_unterminated()) {
      repaired.append(std::exchange(joined_lines, 0) + 1, '\n');
    }
  }
  return repaired;
}

std::optional<std::string_view> typed_at_prompt(std::string_view line) {
  const auto is_sign = [](char c) { return c == '$' || c == '#' || c == '%' || c == '>'; };
  const std::size_t end =
      std::ranges::find_if(line, [&](char c) { return is_sign(c) || c == '"' || c == '='; }) -
      line.begin();
  if (end == line.size() || !is_sign(line[end])) return std::nullopt;
  const std::string_view head = line.substr(0, end);
  const std::string_view typed = line.substr(end + 1);
  if (!typed.empty() && typed.front() != ' ') return std::nullopt;
  const bool is_plain_prompt = line[end] == '$' && head.find_first_of(" \t[!") == npos;
  return is_plain_prompt || is_start_of_prompt(head) ? std::optional(trim(typed)) : std::nullopt;
}

bool is_log_message(std::string_view line) {
  for (const std::string_view start : {"Script started", "Script done", "Last login: ", "=~=~=~",
                                       "madloom: ", "ibwarn: ", "ibpanic: "}) {
    if (line.starts_with(start)) return true;
  }
  // libibnetdisc's errors start with "FILE.c:LINE;".
  const std::string_view first = Scanner(line).word();
  return first.ends_with(';') && first.find(".c:") != npos;
}

}  // namespace madloom
