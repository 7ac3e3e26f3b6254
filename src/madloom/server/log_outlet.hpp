#pragma once

#include <string_view>

namespace madloom {

/// Writes a log to a descriptor that it does not own, such as stderr, whose reader may be slow,
/// stuck or gone. A slow reader gets everything. A stuck one holds the writer up only once, and is
/// told of the loss when it reads again.
class LogOutlet {
 public:
  explicit LogOutlet(int fd) : fd_(fd) {}

  void write(std::string_view text);

 private:
  bool write_while_room(std::string_view text, int patience_ms) const;

  int fd_;
  bool has_dropped_ = false;
};

}  // namespace madloom
