#include "madloom/wire/link_rate.hpp"

#include <array>

#include <fmt/core.h>

#include "madloom/base/bytes.hpp"
#include "madloom/base/text.hpp"

namespace madloom {
namespace {

struct SpeedFacts {
  std::string_view name;
  double lane_gigabits;
};

constexpr std::array<SpeedFacts, 9> speed_facts{{{"SDR", 2.5},
                                                 {"DDR", 5},
                                                 {"QDR", 10},
                                                 {"FDR10", 10},
                                                 {"FDR", 14},
                                                 {"EDR", 25},
                                                 {"HDR", 50},
                                                 {"NDR", 100},
                                                 {"XDR", 200}}};

}  // namespace

std::string_view to_string(LinkSpeed speed) { return speed_facts[raw(speed)].name; }

std::string to_string(LinkRate rate) {
  return fmt::format("{}x{}", raw(rate.width), to_string(rate.speed));
}

std::optional<LinkSpeed> parse_link_speed(std::string_view text) {
  for (std::size_t index = 0; index < speed_facts.size(); ++index) {
    if (equal_ignoring_case(text, speed_facts[index].name)) return static_cast<LinkSpeed>(index);
  }
  return std::nullopt;
}

std::optional<LinkRate> parse_link_rate(std::string_view text) {
  const std::size_t times = text.find_first_of("xX");
  if (times == std::string_view::npos) return std::nullopt;
  const auto lanes = parse_number(text.substr(0, times));
  const auto speed = parse_link_speed(text.substr(times + 1));
  if (!lanes || !speed) return std::nullopt;
  using enum LinkWidth;
  for (const LinkWidth width : {x1, x2, x4, x8, x12}) {
    if (raw(width) == *lanes) return LinkRate{width, *speed};
  }
  return std::nullopt;
}

double gigabits_per_second(LinkRate rate) {
  return raw(rate.width) * speed_facts[raw(rate.speed)].lane_gigabits;
}

}  // namespace madloom
