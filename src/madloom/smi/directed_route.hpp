#pragma once

#include "madloom/base/result.hpp"
#include "madloom/wire/smp.hpp"

/// The subnet management interface: what a node does with a directed SMP. The rules are those of
/// section 14.2.2 of the InfiniBand specification, for its layout and for Omni-Path's.
namespace madloom::smi {

/// The node that applies a rule.
struct Station {
  bool is_switch = false;
  std::uint8_t port_count = 1;
  /// On receipt, the physical port of arrival. On sending, the agent's port: 0 on a switch.
  std::uint16_t port = 1;
};

enum class Action : std::uint8_t {
  discard,
  local,         ///< For this node: its SMA first, then its agents.
  transmit,      ///< Out of `port`, with permissive LIDs.
  lid_route,     ///< To `dlid`, from this switch's own LID.
  as_addressed,  ///< The path starts with a LID-routed part: to the LID that the sender gave.
};

/// It fits one register, which matters at every hop.
struct Verdict {
  Action action = Action::discard;
  std::uint8_t port = 0;
  Lid dlid{};

  bool operator==(const Verdict&) const = default;
};

/// These update the hop pointer and the return path in place.
Verdict on_send(MutableBytes smp, Station station);
Verdict on_receive(MutableBytes smp, Station station);

/// Refuses a directed SMP that `on_send` would discard. Any other MAD passes.
Result<void> check_route(Bytes mad, Station station);

}  // namespace madloom::smi
