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

std::string path_of_included(std::string_view includer, std::string_view name) {
  if (name.starts_with('/')) return std::string(name);
  const std::string beside = std::string(includer.substr(0, includer.rfind('/') + 1)).append(name);
  const auto exists = [](const std::string& path) { return ::access(path.c_str(), F_OK) == 0; };
  const std::string path =
      !exists(beside) && exists(std::string(name)) ? std::string(name) : beside;
  return path == "-" ? "./-" : path;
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
