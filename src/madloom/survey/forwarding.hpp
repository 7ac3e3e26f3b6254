#pragma once

#include "madloom/survey/surveyor.hpp"
#include "madloom/topology/finding.hpp"

namespace madloom {

/// Reads every switch's forwarding table, and follows every LID from every switch. Loops and dead
/// ends that have one cause make one finding.
Task<std::vector<Finding>> check_routes(Surveyor& surveyor, Survey& survey);

struct Path {
  std::vector<PortRef> exits;          ///< The port out of each hop. Each has a peer.
  std::optional<Finding> problem;      ///< Why the path ends short of its destination.
  std::optional<PortRef> failed_exit;  ///< The port that the tables chose there.
};

/// The path that the forwarding tables give a packet from an end port to a LID of `to`.
Task<Path> follow_route(Surveyor& surveyor, Survey& survey, PortRef from, PortRef to, Lid lid);

/// Discovers only what the forwarding tables lead through: from the local port to one LID, and on
/// to the other. Where they lead nowhere, it gives what it has found so far.
Task<Result<Survey>> discover_route(Surveyor& surveyor, Lid from, Lid to);

}  // namespace madloom
