// The functions that only read and write a caller's buffer.

#include <cstring>

#include "madloom/dropin/abi.hpp"

namespace {

ib_user_mad_t& header_of(void* umad) { return *static_cast<ib_user_mad_t*>(umad); }

}  // namespace

// The original says 56 until a port is open. Every kernel in use then switches it to this.
size_t umad_size() { return sizeof(ib_user_mad_t); }

void* umad_get_mad(void* umad) { return static_cast<char*>(umad) + sizeof(ib_user_mad_t); }

ib_mad_addr_t* umad_get_mad_addr(void* umad) { return &header_of(umad).addr; }

int umad_status(void* umad) { return static_cast<int>(header_of(umad).status); }

int umad_set_addr_net(void* umad, __be16 dlid, __be32 dqp, int sl, __be32 qkey) {
  ib_mad_addr_t& address = header_of(umad).addr;
  address.lid = dlid;
  address.qpn = dqp;
  address.sl = static_cast<uint8_t>(sl);
  address.qkey = qkey;
  return 0;
}

int umad_set_addr(void* umad, int dlid, int dqp, int sl, int qkey) {
  return umad_set_addr_net(umad, htobe16(static_cast<uint16_t>(dlid)), htobe32(dqp), sl,
                           htobe32(qkey));
}

int umad_set_grh(void* umad, void* mad_addr) {
  ib_mad_addr_t& address = header_of(umad).addr;
  address.grh_present = mad_addr != nullptr ? 1 : 0;
  if (mad_addr == nullptr) return 0;
  const auto& route = *static_cast<const ib_mad_addr_t*>(mad_addr);
  std::memmove(address.gid, route.gid, sizeof address.gid);
  address.flow_label = htobe32(route.flow_label);
  address.hop_limit = route.hop_limit;
  address.traffic_class = route.traffic_class;
  return 0;
}

int umad_set_pkey(void* umad, int pkey_index) {
  header_of(umad).addr.pkey_index = static_cast<uint16_t>(pkey_index);
  return 0;
}

int umad_get_pkey(void* umad) { return header_of(umad).addr.pkey_index; }
