#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>

namespace madloom {

constexpr std::uint64_t saturating_sum(std::uint64_t left, std::uint64_t right) {
  return left > UINT64_MAX - right ? UINT64_MAX : left + right;
}

/// One counter of a port, whichever attributes show it. Those that no event moves have numbers from
/// `first_unnamed` on.
enum class Counter : std::uint16_t {
  xmit_data,
  rcv_data,
  xmit_packets,
  rcv_packets,
  unicast_xmit_packets,
  unicast_rcv_packets,
  link_downed,
  rcv_errors,
  rcv_switch_relay_errors,
  xmit_discards,
  xmit_constraint_errors,
  rcv_constraint_errors,
  vl15_dropped,
  qp1_dropped,
  local_physical_errors,
  dlid_mapping_errors,
  vl_mapping_errors,
  looping_errors,
  inactive_discards,
  lifetime_discards,
  xmit_data_sl0,
  rcv_data_sl0 = xmit_data_sl0 + 16,
  first_unnamed = rcv_data_sl0 + 16,
};

/// The counters of one port, 64 bits each. Most ports never see an error, so only the traffic
/// counters take room from the start.
class CounterSet {
 public:
  struct Traffic {
    std::uint64_t words = 0;  ///< Of four bytes.
    std::uint64_t packets = 1;
    unsigned sl = 0;
  };

  void count_transmitted(const Traffic& traffic) {
    count(Counter::xmit_data, Counter::xmit_packets, Counter::xmit_data_sl0, traffic);
  }
  void count_received(const Traffic& traffic) {
    count(Counter::rcv_data, Counter::rcv_packets, Counter::rcv_data_sl0, traffic);
  }

  /// Counters stop at their largest value.
  void add(Counter counter, std::uint64_t amount = 1);
  std::uint64_t get(Counter counter) const;
  void set(Counter counter, std::uint64_t value);

 private:
  void count(Counter data, Counter packets, Counter data_sl0, const Traffic& traffic) {
    totals_[static_cast<unsigned>(data)] += traffic.words;
    totals_[static_cast<unsigned>(packets)] += traffic.packets;
    if (traffic.sl != 0) move_from_sl0(data_sl0, traffic);
  }
  void move_from_sl0(Counter data_sl0, const Traffic& traffic);
  std::uint64_t total_behind(Counter counter) const;

  // A counter is the value that it was last given, plus the growth since then of the running total
  // that it follows, if any.
  struct Mark {
    std::uint64_t value = 0;
    std::uint64_t total = 0;
  };
  Mark& mark(Counter counter);

  std::array<std::uint64_t, 4> totals_{};
  std::unique_ptr<std::map<Counter, Mark>> marks_;
};

}  // namespace madloom
