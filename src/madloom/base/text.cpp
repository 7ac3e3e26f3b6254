#include "madloom/base/text.hpp"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cwchar>
#include <cwctype>

#include <fmt/core.h>

namespace madloom {
namespace {

char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::optional<std::uint64_t> parse_digits(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Unicode's embeddings, overrides and isolates, which reorder the text that follows them.
bool sets_direction(wchar_t character) {
  return (character >= 0x202A && character <= 0x202E) ||
         (character >= 0x2066 && character <= 0x2069);
}

bool has_hex_prefix(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, ascii_lower, ascii_lower);
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> keywords) {
  return std::ranges::any_of(keywords, [&](auto each) { return equal_ignoring_case(word, each); });
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  return has_hex_prefix(text) ? parse_hex(text) : parse_digits(text, 10);
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
  return parse_digits(text.substr(has_hex_prefix(text) ? 2 : 0), 16);
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(text);
  }
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(utf8);
  std::string result;
  while (!text.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    const std::size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool is_safe =
        length <= text.size() && std::iswprint(character) != 0 && !sets_direction(character);
    result += is_safe ? std::string(text.substr(0, length))
                      : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(is_safe ? length : 1);
  }
  uselocale(previous);
  return result;
}

}  // namespace madloom
