#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace madloom {

/// A local identifier: 16 bits in InfiniBand, 32 in Omni-Path.
enum class Lid : std::uint32_t {};

inline constexpr Lid max_unicast_lid{0xBFFF};
inline constexpr Lid first_multicast_lid{0xC000};
inline constexpr Lid permissive_lid{0xFFFF};
inline constexpr Lid opa_permissive_lid{0xFFFF'FFFF};

enum class Guid : std::uint64_t {};

/// A partition key. The top bit marks a full member.
enum class PKey : std::uint16_t {};

inline constexpr PKey default_pkey{0xFFFF};

inline constexpr unsigned full_member_bit = 0x8000;

constexpr PKey as_full_member(PKey pkey) {
  return static_cast<PKey>(static_cast<unsigned>(pkey) | full_member_bit);
}
constexpr PKey as_limited_member(PKey pkey) {
  return static_cast<PKey>(static_cast<unsigned>(pkey) & ~full_member_bit);
}

/// Whether two ports that hold these keys may talk: one partition, and not both limited members.
bool pkeys_match(PKey left, PKey right);

inline constexpr std::uint64_t default_gid_prefix = 0xFE80'0000'0000'0000;

/// A subnet prefix and a GUID, in wire order.
struct Gid {
  std::array<std::uint8_t, 16> bytes{};

  static Gid from(std::uint64_t prefix, Guid guid);
  std::uint64_t prefix() const;
  Guid guid() const;

  bool operator==(const Gid&) const = default;
};

/// "0x0002c90300001234"
std::string to_string(Guid guid);
/// "fe80::2:c903:0:1234"
std::string to_string(const Gid& gid);

}  // namespace madloom
