#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "madloom/base/text.hpp"
#include "madloom/wire/identifiers.hpp"

namespace madloom {

inline constexpr auto npos = std::string_view::npos;

/// A piece of a file, quoted for a message: safe to print, and never very long.
inline std::string quote(std::string_view text) {
  constexpr std::size_t shown_bytes = 100;
  return fmt::format("\"{}{}\"", printable(text.substr(0, shown_bytes)),
                     text.size() > shown_bytes ? "..." : "");
}

/// Reads the tokens of one line, which must outlive it. Blanks between tokens are optional.
/// It keeps the first problem and reads on harmlessly, so a caller checks once, at the end.
class Scanner {
 public:
  explicit Scanner(std::string_view line) : rest_(line) { skip_blanks(); }

  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }
  char peek() const { return at_end() ? '\0' : rest_.front(); }
  bool at_end_or_comment() const { return at_end() || peek() == '#'; }

  bool accept(char token) {
    if (peek() != token) return false;
    take(1);
    return true;
  }

  void expect(char token) {
    if (!accept(token)) expected(fmt::format("'{}'", token));
  }

  void expect_end_or_comment() {
    if (!at_end_or_comment()) expected("the end of the line or a '#'");
  }

  template <class Predicate>
  std::string_view take_while(Predicate belongs) {
    return take(std::ranges::find_if_not(rest_, belongs) - rest_.begin());
  }

  std::string_view letters() { return take_while(is_letter); }
  std::string_view digits() { return take_while(is_digit); }
  std::string_view alphanumerics() {
    return take_while([](char c) { return is_letter(c) || is_digit(c); });
  }

  /// Everything up to the next blank.
  std::string_view word() {
    return take_while([](char c) { return !is_blank(c); });
  }

  /// Text in double or single quotes, or else a bare word that stops before any '[' or '#'.
  std::string_view name(std::string_view what) {
    if (peek() != '"' && peek() != '\'') {
      const auto is_in_name = [](unsigned char c) { return c > ' ' && c != '[' && c != '#'; };
      const bool is_curly = rest_.starts_with("“") || rest_.starts_with("‘");
      if (is_curly || !is_in_name(peek())) expected(fmt::format("{} in plain quotes", what));
      return take_while(is_in_name);
    }
    const std::size_t close = rest_.find(peek(), 1);
    if (close != std::string_view::npos) return take(close + 1).substr(1, close - 1);
    complain("{} has no closing quote; is the line cut short?", what);
    return {};
  }

  /// Decimal, or hexadecimal after "0x".
  std::uint64_t number(std::string_view what, std::uint64_t min, std::uint64_t max) {
    const std::string_view before = rest_;
    const auto value = parse_number(alphanumerics());
    if (value && *value >= min && *value <= max) return *value;
    if (value) complain("{} is {}, but must be from {} to {}", what, *value, min, max);
    rest_ = before;
    expected(what);
    return min;
  }

  Guid guid() {
    const std::string_view before = rest_;
    if (const auto value = parse_hex(alphanumerics())) return Guid{*value};
    rest_ = before;
    expected("a GUID of up to 16 hexadecimal digits");
    return {};
  }

  void expected(std::string_view what) {
    complain("expected {}, found {}", what, at_end() ? "the end of the line" : quote(rest_));
  }

  template <class... Args>
  void complain(fmt::format_string<Args...> format, Args&&... args) {
    if (ok()) problem_ = fmt::format(format, std::forward<Args>(args)...);
    rest_ = {};
  }

  /// Goes on with another part of the line.
  void move_to(std::string_view part) {
    rest_ = part;
    skip_blanks();
  }

  bool ok() const { return problem_.empty(); }
  const std::string& problem() const { return problem_; }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f'; }

  void skip_blanks() {
    while (is_blank(peek())) rest_.remove_prefix(1);
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    move_to(rest_.substr(length));
    return taken;
  }

  std::string_view rest_;
  std::string problem_;
};

}  // namespace madloom
