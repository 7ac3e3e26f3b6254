#include "madloom/fabric/traffic.hpp"

#include <algorithm>

#include "madloom/hardware/forwarding.hpp"

namespace madloom {
namespace {

constexpr std::uint64_t packet_bytes = 4096;

}  // namespace

void Traffic::set(hardware::Port& from, hardware::Port& to, double bytes_per_second,
                  TimePoint now) {
  if (streams_.empty()) accrued_until_ = now;
  accrue(now);
  if (bytes_per_second == 0) {
    streams_.erase({&from, &to});
  } else {
    streams_[{&from, &to}].bytes_per_second = bytes_per_second;
  }
}

void Traffic::advance(TimePoint now) {
  const std::chrono::duration<double> elapsed = now - std::exchange(accrued_until_, now);
  for (auto& [ends, stream] : streams_) {
    const hardware::Path path = hardware::trace(*ends.first, ends.second->lid());
    if (path.loss) continue;
    double rate = stream.bytes_per_second;
    for (const hardware::Port* exit : path.exits) {
      rate = std::min(rate, gigabits_per_second(exit->active_rate()) * 1e9 / 8);
    }
    stream.unsent_bytes += rate * elapsed.count();
    const auto packets = static_cast<std::uint64_t>(stream.unsent_bytes / packet_bytes);
    stream.unsent_bytes -= static_cast<double>(packets) * packet_bytes;
    const CounterSet::Traffic sent{packets * packet_bytes / 4, packets};
    for (hardware::Port* exit : path.exits) {
      exit->counters.count_transmitted(sent);
      exit->peer->counters.count_received(sent);
    }
  }
}

}  // namespace madloom
