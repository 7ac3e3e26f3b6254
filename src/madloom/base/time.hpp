#pragma once

#include <chrono>

namespace madloom {

/// Virtual time uses the same types, starting wherever its owner likes.
using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;
using Duration = Clock::duration;

/// The deadline of something that is not waiting.
inline constexpr TimePoint never = TimePoint::max();

}  // namespace madloom
