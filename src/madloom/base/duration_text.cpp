#include "madloom/base/duration_text.hpp"

#include <charconv>
#include <utility>

#include "madloom/base/text.hpp"

namespace madloom {

std::optional<Duration> parse_duration(std::string_view text, std::optional<Duration> bare,
                                       Duration most) {
  using namespace std::chrono_literals;
  constexpr std::pair<std::string_view, Duration> units[] = {{"us", 1us}, {"µs", 1us}, {"ms", 1ms},
                                                             {"s", 1s},   {"m", 1min}, {"h", 1h}};
  double number = -1;
  const char* const end = text.data() + text.size();
  const std::string_view suffix(std::from_chars(text.data(), end, number).ptr, end);
  if (number == 0 && suffix.empty()) return Duration::zero();
  Duration unit = suffix.empty() ? bare.value_or(0s) : 0s;
  for (const auto& [name, length] : units) {
    if (equal_ignoring_case(name, suffix)) unit = length;
  }
  const bool is_in_range = unit > 0s && number >= 0 && number * unit <= most;
  return is_in_range ? std::optional(std::chrono::round<Duration>(number * unit)) : std::nullopt;
}

}  // namespace madloom
