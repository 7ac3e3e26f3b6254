#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "madloom/base/bytes.hpp"

namespace madloom::fuzz {

/// Cuts a fuzzer's input into small numbers and chunks. Past its end, all is zero.
class Input {
 public:
  explicit Input(Bytes bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view text() const {
    return {reinterpret_cast<const char*>(rest_.data()), rest_.size()};
  }

  std::uint8_t byte() {
    const Bytes one = take(1);
    return one.empty() ? 0 : one[0];
  }

  /// A length and then that many bytes.
  Bytes chunk() { return take(byte()); }

  /// A chunk, padded with zeros or cut to this size.
  Buffer padded_chunk(std::size_t size) {
    const Bytes start = chunk();
    Buffer padded(start.begin(), start.end());
    padded.resize(size);
    return padded;
  }

 private:
  Bytes take(std::size_t size) {
    const Bytes taken = rest_.first(std::min(size, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  Bytes rest_;
};

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken rule: %s\n", rule);
  std::abort();
}

void receive_path(Input input);
void rmpp_transfers(Input input);
void firmware(Input input);
void sa_replies(Input input);
void ring(Input input);
void control_protocol(Input input);
void topology_reader(Input input);

}  // namespace madloom::fuzz
