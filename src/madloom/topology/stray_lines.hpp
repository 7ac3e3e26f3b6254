#pragma once

#include <string>
#include <string_view>

#include "madloom/topology/draft.hpp"

namespace madloom {

/// Judges the lines of a text that fit none of its rules, so that none is lost without a word.
/// A log's own lines pass, a damaged part of the topology is refused, and any other gets a warning.
class StrayLines {
 public:
  explicit StrayLines(Draft& draft) : draft_(draft) {}

  /// Names the node's or port's line that the next stray ones may be the rest of, or none.
  void follow(std::string_view line) {
    followed_ = line;
    rest_.clear();
  }

  Result<void> take(std::string_view line, Place place);
  Result<void> take_comment(std::string_view line, Place place);
  /// What follows a shell's prompt.
  Result<void> take_typed(std::string_view typed, Place place) const;

  /// Counts the lines that got no warning of their own.
  void finish();

 private:
  Result<void> check_for_wrapping(std::string_view line, Place place);
  Failure refuse_damaged(std::string_view line, Place place) const;

  Draft& draft_;
  std::string_view followed_;
  std::string rest_;  ///< The stray lines since then.
  std::size_t skipped_count_ = 0;
};

}  // namespace madloom
