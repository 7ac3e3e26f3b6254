#include "madloom/port/port_choice.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "madloom/base/text.hpp"

namespace madloom {
namespace {

using Ports = std::vector<const PortStatus*>;

bool has_qp0(const PortStatus& port) {
  constexpr std::uint32_t is_sm_disabled = 1U << 10;
  return (port.capability_mask & is_sm_disabled) == 0;
}

/// The first of the best ports that pass the test, or null.
template <class Test>
const PortStatus* best_of(const Ports& ports, Test passes) {
  const auto merit = [](const PortStatus& port) {
    return std::tuple(port.link_layer != LinkLayer::ethernet,
                      std::min(port.state, PortState::active),
                      port.physical_state != PhysicalState::disabled, has_qp0(port));
  };
  const PortStatus* best = nullptr;
  for (const PortStatus* port : ports) {
    if (passes(*port) && (best == nullptr || merit(*port) > merit(*best))) best = port;
  }
  return best;
}

Failure refuse(const Ports& ports, const PortChoice& choice) {
  if (ports.empty()) {
    return fail(std::errc::no_such_device,
                "this host has no InfiniBand adapter, or its driver is not loaded");
  }
  std::string known;
  for (const PortStatus* port : ports) {
    known +=
        fmt::format("{}{} port {}", known.empty() ? "" : ", ", port->adapter_name, port->number);
  }
  std::string wanted = printable(choice.adapter_name);
  if (choice.number != 0)
    wanted += fmt::format("{}port {}", wanted.empty() ? "" : " ", choice.number);
  return fail(std::errc::no_such_device, "this host has no {}; it has {}", wanted, known);
}

}  // namespace

Result<ChosenPort> choose_port(std::span<const Adapter> adapters, const PortChoice& choice) {
  Ports ports;
  for (const Adapter& adapter : adapters) {
    for (const PortStatus& port : adapter.ports) ports.push_back(&port);
  }
  const PortStatus* const chosen =
      best_of(ports, [&](const PortStatus& port) { return choice.allows(port); });
  if (chosen == nullptr) return refuse(ports, choice);

  const PortStatus* const partner = best_of(ports, [&](const PortStatus& port) {
    return port.gid.guid() == chosen->gid.guid() && port.gid.guid() != Guid{} &&
           port.link_layer == chosen->link_layer && has_qp0(port) != has_qp0(*chosen);
  });
  if (partner == nullptr) return ChosenPort{chosen, chosen};
  return has_qp0(*chosen) ? ChosenPort{partner, chosen} : ChosenPort{chosen, partner};
}

}  // namespace madloom
