#include <atomic>
#include <cstdio>
#include <utility>

#include "madloom/dropin/abi.hpp"
#include "madloom/wire/identifiers.hpp"

namespace madloom::dropin {
namespace {

std::atomic<int> debug_level = 0;

}  // namespace

int refuse_and_explain(const Error& error) {
  thread_local std::size_t last_message = 0;
  const std::size_t message = std::hash<std::string>()(error.message);
  if (std::exchange(last_message, message) != message) {
    std::fprintf(stderr, "madloom: %s\n", error.message.c_str());
  }
  return refuse(error.code == std::errc::invalid_argument ? EINVAL : ENODEV);
}

}  // namespace madloom::dropin

int umad_debug(int level) {
  if (level >= 0) madloom::dropin::debug_level = level;
  return madloom::dropin::debug_level;
}

void umad_addr_dump(ib_mad_addr_t* addr) {
  madloom::Gid gid;
  std::copy_n(addr->gid, gid.bytes.size(), gid.bytes.begin());
  std::fprintf(stderr,
               "umad address: lid %u, qpn %u, qkey %#x, sl %u, pkey index %u; grh %u, gid %s, "
               "gid index %u, hop limit %u, traffic class %u, flow label %#x\n",
               be16toh(addr->lid), be32toh(addr->qpn), be32toh(addr->qkey), addr->sl,
               addr->pkey_index, addr->grh_present, to_string(gid).c_str(), addr->gid_index,
               addr->hop_limit, addr->traffic_class, be32toh(addr->flow_label));
}

void umad_dump(void* umad) {
  auto* header = static_cast<ib_user_mad_t*>(umad);
  std::fprintf(stderr, "umad: agent %u, status %u, timeout %u ms\n", header->agent_id,
               header->status, header->timeout_ms);
  umad_addr_dump(&header->addr);
}
