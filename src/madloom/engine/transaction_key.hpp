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

  bool operator==(const TransactionKey&) const = default;
};

struct TransactionHash {
  std::size_t operator()(const TransactionKey& key) const {
    const MixingHash mix;
    const std::uint64_t rest = std::uint64_t{key.peer_qp} << 8 | raw(key.mgmt_class);
    return mix(key.tid ^ mix(key.peer ^ rest << 32));
  }
};

}  // namespace madloom
