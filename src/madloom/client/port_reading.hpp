#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "madloom/wire/port_counters.hpp"

namespace madloom {

/// What a performance agent says that it can do: the masks of its ClassPortInfo.
struct PerformanceCapabilities {
  std::uint32_t mask = 0;
  std::uint32_t mask2 = 0;

  bool has_extended_traffic() const {
    return (mask & (performance_capability::extended_width |
                    performance_capability::extended_width_no_ietf)) != 0;
  }
  /// Then PortCountersExtended alone holds every counter.
  bool has_extended_errors() const {
    return has_extended_traffic() &&
           (mask2 & performance_capability2::extended_error_counters) != 0;
  }
};

/// A port's counters, each from the widest attribute in which its node has it. A counter is named
/// by its field of `PortCountersExtended`: `reading[PortCountersExtended::port_xmit_data]`.
class PortReading {
 public:
  /// Every counter, in the order of the specification.
  static std::span<const FieldInfo> counters();

  /// Each takes the counters that the capabilities vouch for.
  void take(const PortCounters& basic, const PerformanceCapabilities& capabilities);
  void take(const PortCountersExtended& extended, const PerformanceCapabilities& capabilities);

  /// Nothing if the node does not have the counter. Data is counted in units of four bytes.
  std::optional<std::uint64_t> operator[](const FieldInfo& counter) const;
  /// Whether the counter has stopped at its largest value, so that the truth is more.
  bool is_saturated(const FieldInfo& counter) const;

 private:
  static constexpr std::size_t count = PortCountersExtended::size_bytes / 8 - 1;

  std::array<std::uint64_t, count> values_{};
  std::array<std::uint8_t, count> widths_{};  // In bits. Zero marks a counter that is absent.
};

}  // namespace madloom
