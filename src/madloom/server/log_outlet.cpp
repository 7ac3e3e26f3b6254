#include "madloom/server/log_outlet.hpp"

#include <algorithm>
#include <climits>

#include <poll.h>
#include <unistd.h>

namespace madloom {

void LogOutlet::write(std::string_view text) {
  constexpr int patience_ms = 250;
  if (has_dropped_ && !write_while_room("\nmadloom: messages were dropped here\n", 0)) return;
  has_dropped_ = !write_while_room(text, patience_ms);
}

// The descriptor is shared with other processes, so it must stay a blocking one. A pipe that has
// any room takes PIPE_BUF bytes at once.
bool LogOutlet::write_while_room(std::string_view text, int patience_ms) const {
  while (!text.empty()) {
    pollfd watched{fd_, POLLOUT, 0};
    if (::poll(&watched, 1, patience_ms) != 1) return false;
    const ssize_t size = ::write(fd_, text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
    if (size <= 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

}  // namespace madloom
