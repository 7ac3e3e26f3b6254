#pragma once

#include <functional>

#include "madloom/survey/surveyor.hpp"

namespace madloom {

/// Walks the fabric by directed route, so it needs no subnet manager. Switches come first, and each
/// kind of node in the order of its GUIDs. It fails only if it cannot get past the local port:
/// whatever else does not answer is in `Survey::unreachable`.
Task<Result<Survey>> discover(Surveyor& surveyor);

/// Adds to the survey a port of a known switch, its cable and the node at the far end.
using PortExplorer = std::function<Task<>(PortRef)>;
using DiscoveryGuide = std::function<Task<>(Survey&, PortExplorer)>;

/// Finds only the local node, its neighbour, and what the guide explores. So a port without a peer
/// may yet have a cable.
Task<Result<Survey>> discover_part(Surveyor& surveyor, DiscoveryGuide guide);

}  // namespace madloom
