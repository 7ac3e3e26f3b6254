#pragma once

#include "madloom/survey/surveyor.hpp"

namespace madloom {

/// Walks the fabric by directed route, so it needs no subnet manager. Switches come first, and each
/// kind of node in the order of its GUIDs. It fails only if it cannot get past the local port:
/// whatever else does not answer is in `Survey::unreachable`.
Task<Result<Survey>> discover(Surveyor& surveyor);

}  // namespace madloom
