#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace madloom {

/// The part of the text between the white space at its ends.
std::string_view trim(std::string_view text);

bool equal_ignoring_case(std::string_view left, std::string_view right);

/// Whether the word is one of these, in any letter case.
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> keywords);

/// A whole text that is a decimal number, or a hexadecimal one after "0x".
std::optional<std::uint64_t> parse_number(std::string_view text);

/// A whole text that is a hexadecimal number, with or without "0x".
std::optional<std::uint64_t> parse_hex(std::string_view text);

/// Text from a file or a remote node, made safe for one line of a terminal: control characters and
/// bytes that are not UTF-8 become \xNN.
std::string printable(std::string_view text);

}  // namespace madloom
