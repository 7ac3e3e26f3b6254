#pragma once

#include "madloom/hardware/request.hpp"

namespace madloom::hardware {

/// Whether the node's own agents answer this MAD. All else goes on to the software of its host.
bool firmware_serves(const Node& node, const Packet& packet);

/// Turns the request into its response. False if a key is refused, and there is no response.
[[nodiscard]] bool serve(Request& request);

}  // namespace madloom::hardware
