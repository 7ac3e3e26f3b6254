#pragma once

#include <span>
#include <string>

#include "madloom/base/result.hpp"
#include "madloom/port/adapter.hpp"

namespace madloom {

/// Which port of the host to use. What is left out is chosen: an active port before one that is
/// not, and an Ethernet port only if there is no other kind.
struct PortChoice {
  std::string adapter_name;
  unsigned number = 0;  ///< Zero leaves it open, as in the stock tools.

  bool allows(const PortStatus& port) const {
    return (adapter_name.empty() || port.adapter_name == adapter_name) &&
           (number == 0 || number == port.number);
  }
};

/// The devices of one port. An adapter with several planes shows its QP0 and its QP1 on separate
/// devices, whose ports have the same GUID.
struct ChosenPort {
  const PortStatus* general = nullptr;  ///< The one for QP1.
  const PortStatus* subnet = nullptr;   ///< The one for QP0: usually the same.
};

/// The result points into `adapters`.
Result<ChosenPort> choose_port(std::span<const Adapter> adapters, const PortChoice& choice);

}  // namespace madloom
