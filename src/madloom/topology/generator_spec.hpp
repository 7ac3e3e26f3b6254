#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/wire/link_rate.hpp"

namespace madloom {

/// The "SIZE[,OPTION=VALUE]..." of a generator, which must outlive it. A wrong value reads as a
/// harmless one, and `check` reports it.
class GeneratorSpec {
 public:
  explicit GeneratorSpec(std::string_view text);

  /// Sizes are at least 1, and small enough to cube.
  std::uint64_t size(std::string_view what) { return parse_size(what, size_); }
  /// A size such as "4x4x8".
  std::vector<std::uint64_t> dimensions();

  std::uint64_t number(std::string_view key, std::uint64_t fallback, std::uint64_t min,
                       std::uint64_t max);
  /// "3" or "3:1".
  unsigned ratio(std::string_view key);
  /// The number of ports of a switch, which is even.
  unsigned radix(unsigned fallback);
  /// "1xQDR", or "QDR" for 4x.
  std::optional<LinkRate> rate();

  /// Fails for a wrong value, for an option that nobody asked for, or if `lids` are too many.
  Result<void> check(std::uint64_t lids) const;

 private:
  struct Option {
    std::string_view key;
    std::string_view value;
  };

  std::optional<std::string_view> take(std::string_view key);
  std::uint64_t parse(std::string_view what, std::string_view text, std::uint64_t min,
                      std::uint64_t max);
  std::uint64_t parse_size(std::string_view what, std::string_view text);
  void complain(std::string problem);

  std::string_view size_;
  std::vector<Option> unread_;
  std::string known_keys_;
  std::string problem_;
};

}  // namespace madloom
