#pragma once

#include <optional>

#include "madloom/hardware/node.hpp"

namespace madloom::hardware {

/// The best rate that both ends have enabled and the cable carries. None if they share no rate.
std::optional<LinkRate> negotiate(const Port& one, const Port& other);

/// Whether the port could run at this rate if it were enabled.
bool supports(const Port& port, LinkRate rate);

/// Writes the active width and speed.
void show_rate(Port& port, LinkRate rate);

}  // namespace madloom::hardware
