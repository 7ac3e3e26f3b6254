#pragma once

#include <cstddef>
#include <cstdint>

#include "madloom/base/hash.hpp"
#include "madloom/port/address.hpp"

namespace madloom {

/// One number for the port at the other end. RoCE ports have no LID.
inline std::uint64_t peer_number(const Address& peer) {
  return peer.lid == Lid{} && peer.grh ? raw(peer.grh->gid.guid()) : raw(peer.lid);
}

/// Finds a send or a transfer in a hash table.
struct TransactionKey {
  std::uint64_t tid = 0;
  std::uint64_t peer = 0;
  std::uint32_t peer_qp = 0;
  MgmtClass mgmt_class{};
  bool is_response = false;

  /// Our own requests need no peer: their TIDs are unique, and anyone may answer them.
  static TransactionKey of_own_request(View<MadHeader> header) {
    return {.tid = header[MadHeader::tid], .mgmt_class = header[MadHeader::mgmt_class]};
  }

  static TransactionKey with_peer(View<MadHeader> header, const Address& peer, bool is_response) {
    return {header[MadHeader::tid], peer_number(peer), peer.qpn, header[MadHeader::mgmt_class],
            is_response};
  }

  /// Consecutive TIDs, which most callers use, get consecutive hashes.
  std::uint32_t hash() const {
    const MixingHash mix;
    const std::uint64_t rest = std::uint64_t{peer_qp} << 8 | raw(mgmt_class);
    return static_cast<std::uint32_t>(mix(tid >> 8 ^ mix(peer ^ rest << 32)) + tid % 256);
  }

  bool operator==(const TransactionKey&) const = default;
};

}  // namespace madloom
