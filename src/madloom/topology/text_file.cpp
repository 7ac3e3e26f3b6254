#include "madloom/topology/text_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/base/large_buffer.hpp"
#include "madloom/base/text.hpp"

namespace madloom {
namespace {

std::string without_terminal_codes(std::string_view text) {
  constexpr std::string_view introducer = "\x1B[";
  std::string plain;
  for (std::size_t at = text.find(introducer); at != text.npos; at = text.find(introducer)) {
    plain += text.substr(0, at);
    at = std::min(text.find_first_not_of("0123456789;:?", at + introducer.size()), text.size());
    const bool has_final_byte = at < text.size() && text[at] >= '@' && text[at] <= '~';
    text.remove_prefix(at + (has_final_byte ? 1 : 0));
  }
  return plain += text;
}

bool has_unquoted_no_break_space(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line.substr(at).starts_with(no_break_space)) return true;
    if (line[at] != '"' && line[at] != '\'') continue;
    // A quote that is never closed is an ordinary character.
    if (const std::size_t close = line.find(line[at], at + 1); close != line.npos) at = close;
  }
  return false;
}

}  // namespace

Result<std::string> read_text_file(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : printable(path);
  const auto too_large = [&] {
    return fail(std::errc::file_too_large, "{}: larger than the limit of {} MiB", name,
                max_text_bytes >> 20);
  };
  const std::string reading = "cannot read " + name;
  const FileDescriptor file(path == "-" ? ::dup(STDIN_FILENO)
                                        : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) return fail_with_errno(reading);
  if (std::cmp_greater(status.st_size, max_text_bytes)) return too_large();

  std::string text;
  reserve_large(text, status.st_size);
  std::array<char, 65536> block;
  while (const ssize_t length = ::read(file.get(), block.data(), block.size())) {
    if (length < 0 && errno == EINTR) continue;
    if (length < 0) return fail_with_errno(reading);
    if (text.size() + length > max_text_bytes) return too_large();
    text.append(block.data(), length);
  }
  return text;
}

Result<void> check_encoding(std::string_view text, std::string_view file_name) {
  const auto refuse = [&](std::string_view cause) {
    return fail(std::errc::illegal_byte_sequence, "{}:1: {}", printable(file_name), cause);
  };
  for (const std::string_view magic : {"\x1F\x8B", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "PK\x03"}) {
    if (text.starts_with(magic)) return refuse("the file is compressed; unpack it first");
  }
  const bool has_wide_mark = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  if (has_wide_mark || text.substr(0, 2).find('\0') != std::string_view::npos) {
    return refuse("the file is UTF-16, UTF-32 or binary; save it as UTF-8 text");
  }
  return {};
}

std::optional<std::string> repair_copied_text(std::string_view text) {
  if (text.find('\x1B') == text.npos && text.find(no_break_space) == text.npos) return std::nullopt;
  const std::string plain = without_terminal_codes(text);
  std::string repaired;
  for (std::string_view rest = plain; !rest.empty();) {
    std::string_view line = rest.substr(0, std::min(rest.find_first_of("\r\n"), rest.size()) + 1);
    rest.remove_prefix(line.size());
    if (has_unquoted_no_break_space(line)) {
      for (auto at = line.find(no_break_space); at != line.npos; at = line.find(no_break_space)) {
        repaired.append(line.substr(0, at)).push_back(' ');
        line.remove_prefix(at + no_break_space.size());
      }
    }
    repaired += line;
  }
  return repaired;
}

std::optional<std::string_view> Lines::next() {
  if (position_ >= text_.size()) return std::nullopt;
  if (line_feed_ < position_) line_feed_ = text_.find('\n', position_);
  std::string_view line = text_.substr(position_, line_feed_ - position_);
  const std::size_t length = std::min(line.find('\r'), line.size());
  // A terminal's log of a CRLF file has two CRs a line.
  const std::string_view ending = line.substr(length);
  const bool is_one_break = line_feed_ != text_.npos && (ending == "\r" || ending == "\r\r");
  position_ += (is_one_break ? line.size() : length) + 1;
  ++number_;

  line = line.substr(0, length);
  while (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  return line;
}

}  // namespace madloom
