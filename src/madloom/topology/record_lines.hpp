#pragma once

#include <optional>
#include <string_view>

#include "madloom/topology/rate_offer.hpp"
#include "madloom/topology/scanner.hpp"

namespace madloom {

// The two kinds of line in a node's record. Views are into the line; problems go to the scanner.

struct LidRange {
  Lid base{};
  std::uint8_t lmc = 0;
};

/// Switch 36 "S-0002c903007b78b0"  # "description" enhanced port 0 lid 19 lmc 0
struct NodeLine {
  unsigned port_count = 0;
  std::string_view id;
  std::optional<std::string_view> description;
  bool enhanced_port0 = false;
  LidRange lids;
};

/// [1](2c9030004e939) "S-0002c903007b78b0"[8]  # lid 27 lmc 0 "description" lid 19 4xFDR
struct PortLine {
  unsigned number = 0;
  Guid guid{};
  std::string_view peer_id;
  unsigned peer_port = 1;
  Guid peer_guid{};
  LidRange lids;
  RateOffer offer;
  bool has_unknown_speed = false;  ///< ibnetdiscover prints "???" for speeds newer than itself.
};

inline constexpr std::string_view unknown_speed_warning =
    "ibnetdiscover did not know the speed; the cable runs at what its far end states, or else at "
    "SDR";

/// Starts after the word that gives the node's type.
NodeLine scan_node_line(Scanner& scanner);

/// `defaults` holds for whatever the line leaves out.
PortLine scan_port_line(Scanner& scanner, const RateOffer& defaults);

/// Reads the value of "w=", "s=" or "e=", chosen by the first letter of `key`.
void scan_rate_mask(Scanner& scanner, std::string_view key, RateOffer& offer);

/// Reads a rate such as "4xHDR", "4x HDR" or "4x???" if the next word starts like one.
bool scan_rate(Scanner& scanner, PortLine& line);

}  // namespace madloom
