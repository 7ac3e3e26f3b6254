#pragma once

#include <optional>

#include "madloom/client/requester.hpp"

namespace madloom {

/// The redirection fields of a ClassPortInfo, InfiniBand's or Omni-Path's.
struct Redirect {
  Address address;  ///< Without its P_Key index. It has a GRH if a GID was given.
  PKey pkey{};

  bool names_a_target() const { return address.lid != Lid{} || address.grh; }
};

/// From a message that holds a ClassPortInfo. One that is too short names no target.
Redirect read_redirect(Bytes message);

/// Where the redirection leads from this port. If it gives only a GID, the SA is asked for a path.
Task<Result<Address>> redirected_address(Requester& requester, Redirect redirect);

/// Where the port's table has this partition. Full membership is preferred.
std::optional<std::uint16_t> find_pkey_index(const PortStatus& port, PKey pkey);

}  // namespace madloom
