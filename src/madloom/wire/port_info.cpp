#include "madloom/wire/port_info.hpp"

namespace madloom {

std::string_view to_string(PortState state) {
  constexpr std::array<std::string_view, 5> names{"NoChange", "Down", "Init", "Armed", "Active"};
  return raw(state) < names.size() ? names[raw(state)] : "Unknown";
}

std::string_view to_string(PhysicalState state) {
  constexpr std::array<std::string_view, 8> names{
      "NoChange",          "Sleep",  "Polling", "Disabled", "PortConfigurationTraining", "LinkUp",
      "LinkErrorRecovery", "PhyTest"};
  return raw(state) < names.size() ? names[raw(state)] : "Unknown";
}

}  // namespace madloom
