#include "madloom/wire/identifiers.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include "madloom/wire/bits.hpp"

namespace madloom {
namespace {

constexpr BitRange gid_prefix = bits(0, 64);
constexpr BitRange gid_guid = bits(64, 64);

}  // namespace

bool pkeys_match(PKey left, PKey right) {
  const PKey partition = as_limited_member(left);
  return partition != PKey{} && partition == as_limited_member(right) &&
         (left != partition || right != partition);
}

Gid Gid::from(std::uint64_t prefix, Guid guid) {
  Gid gid;
  store_bits(gid.bytes.data(), gid_prefix, prefix);
  store_bits(gid.bytes.data(), gid_guid, raw(guid));
  return gid;
}

std::uint64_t Gid::prefix() const { return load_bits(bytes.data(), gid_prefix); }

Guid Gid::guid() const { return Guid{load_bits(bytes.data(), gid_guid)}; }

std::string to_string(Guid guid) { return fmt::format("{:#018x}", raw(guid)); }

std::string to_string(const Gid& gid) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, gid.bytes.data(), text.data(), text.size());
}

}  // namespace madloom
