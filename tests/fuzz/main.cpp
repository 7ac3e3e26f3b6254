// One program holds every target. MADLOOM_FUZZ_TARGET chooses.

#include <map>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace madloom::fuzz;
  static const auto target = [] {
    const char* name = std::getenv("MADLOOM_FUZZ_TARGET");
    const std::map<std::string_view, void (*)(Input)> targets{
        {"receive", receive_path},    {"rmpp", rmpp_transfers}, {"firmware", firmware},
        {"sa", sa_replies},           {"ring", ring},           {"control", control_protocol},
        {"topology", topology_reader}};
    require(name != nullptr && targets.contains(name), "MADLOOM_FUZZ_TARGET names a target");
    return targets.at(name);
  }();
  target(Input({data, size}));
  return 0;
}
