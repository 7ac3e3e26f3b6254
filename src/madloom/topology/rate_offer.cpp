#include "madloom/topology/rate_offer.hpp"

#include <algorithm>
#include <bit>

#include "madloom/base/bytes.hpp"

namespace madloom {
namespace {

/// Sets in which bit N stands for the enumerator of value N, so the highest bit is the best.
struct Allowed {
  unsigned widths = 0;
  unsigned speeds = 0;
};

unsigned up_to(unsigned value) { return (2U << value) - 1; }

Allowed allowed_by(const RateOffer& offer, const RateOffer& other) {
  if (offer.stated) return {up_to(raw(offer.stated->width)), up_to(raw(offer.stated->speed))};
  Allowed allowed;
  using enum LinkWidth;
  for (const LinkWidth width : {x1, x2, x4, x8, x12}) {
    if ((offer.widths & width_bit(width)) != 0) allowed.widths |= 1U << raw(width);
  }
  if (offer.speeds != 0 || offer.extended_speeds != 0) {
    allowed.speeds = std::max<unsigned>(offer.speeds, 1);
    allowed.speeds |= unsigned{offer.extended_speeds} << raw(LinkSpeed::fdr);
  }
  const LinkRate fallback = other.stated.value_or(LinkRate{});
  if (allowed.widths == 0) allowed.widths = 1U << raw(fallback.width);
  if (allowed.speeds == 0) allowed.speeds = 1U << raw(fallback.speed);
  return allowed;
}

}  // namespace

std::optional<LinkRate> negotiate(const RateOffer& near, const RateOffer& far) {
  // Falling back to SDR here would hide a typing mistake.
  const bool both_extend =
      !near.stated && !far.stated && near.extended_speeds != 0 && far.extended_speeds != 0;
  if (both_extend && (near.extended_speeds & far.extended_speeds) == 0) return std::nullopt;
  const Allowed here = allowed_by(near, far);
  const Allowed there = allowed_by(far, near);
  const unsigned widths = here.widths & there.widths;
  const unsigned speeds = here.speeds & there.speeds;
  if (widths == 0 || speeds == 0) return std::nullopt;
  return LinkRate{static_cast<LinkWidth>(std::bit_width(widths) - 1),
                  static_cast<LinkSpeed>(std::bit_width(speeds) - 1)};
}

}  // namespace madloom
