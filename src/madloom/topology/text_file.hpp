#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "madloom/base/result.hpp"

namespace madloom {

/// For a file together with all that it includes. A full subnet takes 25 MB.
inline constexpr std::size_t max_text_bytes = std::size_t{256} << 20;

inline constexpr std::string_view no_break_space = "\xC2\xA0";
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// All of a file, or of standard input for "-". Refuses one of more than `max_text_bytes`.
Result<std::string> read_text_file(const std::string& path);

/// Fails, with the remedy, for UTF-16 and for compressed files.
Result<void> check_encoding(std::string_view text, std::string_view file_name);

/// Beside the including file if it is there, else from the working directory as in ibsim.
std::string path_of_included(std::string_view includer, std::string_view name);

/// Splits a text, which must outlive it, at LF, CRLF or CR, and drops byte order marks.
class Lines {
 public:
  explicit Lines(std::string_view text) : text_(text), line_feed_(text.find('\n')) {}

  std::optional<std::string_view> next();

  /// Of the line last returned, from 1.
  std::uint32_t number() const { return number_; }
  /// Whether the line last returned stopped at the end of the text, with no line break.
  bool is_unterminated() const { return position_ > text_.size(); }

 private:
  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t line_feed_;  ///< Remembered, so that a text with none is searched only once.
  std::uint32_t number_ = 0;
};

}  // namespace madloom
