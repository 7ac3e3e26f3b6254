#pragma once

#include <optional>

#include "madloom/engine/types.hpp"

// What every port does with a MAD, whether or not it has an engine.
namespace madloom {

/// Why a port that carries base versions up to `port_version` drops this MAD unread, if it does.
std::optional<Drop> screen(Bytes mad, std::uint32_t local_qp, BaseVersion port_version);

/// Turns a MAD that no agent claims into its "unsupported" reply. False if it gets none.
[[nodiscard]] bool turn_into_unsupported_reply(Buffer& mad);

}  // namespace madloom
