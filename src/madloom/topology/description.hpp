#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "madloom/base/text.hpp"

namespace madloom {

// A description is any 64 bytes that a remote machine chose, and ibnetdiscover's format has no
// escapes. So files hold a harmless form and, where that differs, the exact bytes in hexadecimal.

/// Safe between double quotes on one line.
inline std::string harmless(std::string_view description) {
  const bool is_printable = printable(description) == description;
  std::string result(description);
  for (char& c : result) {
    if (c == '"') c = '\'';
    if (!is_printable && (c < ' ' || c > '~')) c = '?';
  }
  return result;
}

inline std::string to_hex(std::string_view bytes) {
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return digits;
}

inline std::optional<std::string> from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    const auto byte = parse_hex(digits.substr(0, 2));
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

}  // namespace madloom
