#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace madloom {

/// The value is the number of lanes.
enum class LinkWidth : std::uint8_t { x1 = 1, x2 = 2, x4 = 4, x8 = 8, x12 = 12 };

/// From slowest to fastest.
enum class LinkSpeed : std::uint8_t { sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

/// The lanes of a link, and the speed of each.
struct LinkRate {
  LinkWidth width = LinkWidth::x4;
  LinkSpeed speed = LinkSpeed::sdr;

  bool operator==(const LinkRate&) const = default;
};

/// "HDR"
std::string_view to_string(LinkSpeed speed);
/// "4xHDR"
std::string to_string(LinkRate rate);

/// These take any letter case.
std::optional<LinkSpeed> parse_link_speed(std::string_view text);
std::optional<LinkRate> parse_link_rate(std::string_view text);

/// The figure that the rate is sold under, and that Linux shows: 200 for 4xHDR.
double gigabits_per_second(LinkRate rate);

}  // namespace madloom
