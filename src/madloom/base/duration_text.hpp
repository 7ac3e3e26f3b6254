#pragma once

#include <optional>
#include <string_view>

#include "madloom/base/time.hpp"

namespace madloom {

/// A whole text such as "0.5s", in us, ms, s, m or h, from zero up to `most`. `bare` is the unit of
/// a number alone. Without it, only zero may stand alone.
std::optional<Duration> parse_duration(std::string_view text, std::optional<Duration> bare,
                                       Duration most);

}  // namespace madloom
