#include "madloom/cli/sim/fabric_settings.hpp"

namespace madloom::cli {

FabricOptions FabricSettings::options() const {
  using std::chrono::microseconds;
  Timing model = timing == "realistic" ? Timing::realistic() : Timing{};
  if (hop_microseconds) model.hop = microseconds(*hop_microseconds);
  if (service_microseconds) model.service = microseconds(*service_microseconds);
  if (sma_queue) model.sma_queue = *sma_queue;
  return {.timing = model, .fast_timeouts = fast_timeouts, .seed = seed};
}

void add_fabric_options(Command& command, FabricSettings& settings) {
  constexpr unsigned ten_seconds = 10'000'000;
  command
      .option("TOPOLOGY", "", settings.topology,
              "a file, - for stdin, or a generator such as fat-tree:8")
      .required()
      .choice("--sm", {"builtin", "opensm", "none"}, settings.sm, "the subnet manager")
      .option("--opensm-args", "TEXT", settings.opensm_arguments, "more arguments for --sm opensm")
      .choice("--timing", {"instant", "realistic"}, settings.timing, "how long packets take")
      .number("--hop-us", settings.hop_microseconds, 0, ten_seconds,
              "microseconds to cross a link (realistic: 2)")
      .number("--service-us", settings.service_microseconds, 0, ten_seconds,
              "microseconds for a node to answer a request (realistic: 200)")
      .number("--sma-queue", settings.sma_queue, 1, 65'536, "SMPs that a node holds (default: 8)")
      .flag("--fast-timeouts", settings.fast_timeouts, "fail a lost request at once")
      .number("--seed", settings.seed, 0, UINT64_MAX, "for injected faults (default: 1)")
      .option("--pcap", "FILE", settings.pcap, "write every packet to FILE, for Wireshark");
}

}  // namespace madloom::cli
