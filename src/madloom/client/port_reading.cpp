#include "madloom/client/port_reading.hpp"

namespace madloom {
namespace {

using Extended = PortCountersExtended;

constexpr std::size_t index_of(const FieldInfo& counter) {
  return (counter.range.offset - Extended::port_xmit_data.range.offset) / 64;
}

constexpr auto counter_fields =
    std::span(Extended::fields).last<index_of(Extended::qp1_dropped) + 1>();

/// Where PortCounters has each counter. The range is empty for one that it lacks.
constexpr auto basic_ranges = [] {
  std::array<BitRange, counter_fields.size()> ranges{};
  for (const FieldInfo& counter : counter_fields) {
    for (const FieldInfo& basic : PortCounters::fields) {
      if (basic.name == counter.name) ranges[index_of(counter)] = basic.range;
    }
  }
  return ranges;
}();

bool is_counted(std::size_t index, const PerformanceCapabilities& capabilities) {
  const auto has = [&](std::uint32_t bit) { return (capabilities.mask & bit) != 0; };
  if (index == index_of(Extended::port_xmit_wait)) return has(performance_capability::xmit_wait);
  if (index == index_of(Extended::qp1_dropped)) return has(performance_capability::qp1_dropped);
  const bool is_by_cast = index >= index_of(Extended::port_unicast_xmit_pkts) &&
                          index <= index_of(Extended::port_multicast_rcv_pkts);
  return !is_by_cast || has(performance_capability::extended_width);
}

}  // namespace

std::span<const FieldInfo> PortReading::counters() { return counter_fields; }

void PortReading::take(const PortCounters& basic, const PerformanceCapabilities& capabilities) {
  for (std::size_t index = 0; index < count; ++index) {
    const BitRange range = basic_ranges[index];
    if (range.size <= widths_[index] || !is_counted(index, capabilities)) continue;
    values_[index] = gather_bits(basic.data(), range);
    widths_[index] = static_cast<std::uint8_t>(range.size);
  }
}

void PortReading::take(const Extended& extended, const PerformanceCapabilities& capabilities) {
  const std::size_t end =
      capabilities.has_extended_errors() ? count : index_of(Extended::symbol_error_counter);
  for (std::size_t index = 0; index < end; ++index) {
    if (!is_counted(index, capabilities)) continue;
    values_[index] = load_bits(extended.data(), bits(counter_fields[index].range.offset, 64));
    widths_[index] = 64;
  }
}

std::optional<std::uint64_t> PortReading::operator[](const FieldInfo& counter) const {
  const std::size_t index = index_of(counter);
  if (index >= count || counter.range.size != 64 || widths_[index] == 0) return std::nullopt;
  return values_[index];
}

bool PortReading::is_saturated(const FieldInfo& counter) const {
  const auto value = (*this)[counter];
  return value && *value == bits(0, widths_[index_of(counter)]).max();
}

}  // namespace madloom
