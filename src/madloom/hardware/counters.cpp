#include "madloom/hardware/counters.hpp"

#include "madloom/base/bytes.hpp"

namespace madloom {

void CounterSet::add(Counter counter, std::uint64_t amount) {
  set(counter, saturating_sum(get(counter), amount));
}

std::uint64_t CounterSet::get(Counter counter) const {
  const std::uint64_t total = total_behind(counter);
  if (!marks_) return total;
  const auto found = marks_->find(counter);
  if (found == marks_->end()) return total;
  return saturating_sum(found->second.value, total - found->second.total);
}

void CounterSet::set(Counter counter, std::uint64_t value) {
  if (get(counter) != value) mark(counter) = {value, total_behind(counter)};
}

void CounterSet::move_from_sl0(Counter data_sl0, const Traffic& traffic) {
  mark(data_sl0).total += traffic.words;
  add(static_cast<Counter>(raw(data_sl0) + traffic.sl), traffic.words);
}

std::uint64_t CounterSet::total_behind(Counter counter) const {
  using enum Counter;
  switch (counter) {
    case xmit_data:
    case xmit_data_sl0:
      return totals_[raw(xmit_data)];
    case rcv_data:
    case rcv_data_sl0:
      return totals_[raw(rcv_data)];
    case xmit_packets:
    case unicast_xmit_packets:
      return totals_[raw(xmit_packets)];
    case rcv_packets:
    case unicast_rcv_packets:
      return totals_[raw(rcv_packets)];
    default:
      return 0;
  }
}

CounterSet::Mark& CounterSet::mark(Counter counter) {
  if (!marks_) marks_ = std::make_unique<std::map<Counter, Mark>>();
  return (*marks_)[counter];
}

}  // namespace madloom
