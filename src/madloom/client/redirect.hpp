#pragma once

#include "madloom/client/channel.hpp"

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

/// The LID, SL and partition of the SA's path to a GID. The query has a window of its own.
Task<Result<Address>> address_of_gid(Requester& requester, Gid gid, ChannelOptions options);

}  // namespace madloom
