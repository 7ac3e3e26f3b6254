#pragma once

#include "madloom/hardware/request.hpp"

// A node's own agents on QP1. Each gives the status of its reply, or nothing if a key is refused.
namespace madloom::hardware {

std::optional<MadStatus> serve_performance(Request& request);
std::optional<MadStatus> serve_congestion_control(Request& request);
std::optional<MadStatus> serve_mellanox(Request& request);

/// What any of them does with an attribute that is not its own: only ClassPortInfo is supported.
MadStatus serve_common_attribute(const Request& request, std::uint32_t capabilities = 0,
                                 std::uint32_t capabilities2 = 0);

}  // namespace madloom::hardware
