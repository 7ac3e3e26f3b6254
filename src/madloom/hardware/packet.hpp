#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "madloom/wire/mad.hpp"

namespace madloom::hardware {

/// A MAD with the link, network and transport headers that it travels under.
struct Packet {
  struct Grh {
    Gid source;
    Gid destination;
    std::uint32_t flow_label = 0;
    std::uint8_t traffic_class = 0;
    std::uint8_t hop_limit = 0;
  };

  Lid slid{};
  Lid dlid{};
  std::uint32_t source_qp = 0;
  std::uint32_t destination_qp = 0;
  std::uint32_t qkey = 0;
  PKey pkey = default_pkey;
  std::uint8_t sl = 0;
  std::optional<Grh> grh;
  Buffer mad;

  /// Packets from QP0 travel on VL15, which needs only a trained link and knows no partitions.
  bool is_on_vl15() const { return source_qp == 0; }
  View<MadHeader> header() const { return View<MadHeader>(mad); }

  /// From the local routing header to the invariant CRC, as the data counters count.
  std::uint32_t size_words() const {
    constexpr std::size_t headers_and_crc = 8 + 12 + 8 + 4;
    return static_cast<std::uint32_t>((headers_and_crc + (grh ? 40 : 0) + mad.size() + 3) / 4);
  }

  /// Addresses the packet back to where it came from.
  void turn_round() {
    std::swap(slid, dlid);
    std::swap(source_qp, destination_qp);
    if (grh) std::swap(grh->source, grh->destination);
  }
};

/// Why the fabric lost a packet.
enum class Loss : std::uint8_t {
  link_down,
  port_not_active,
  no_route,
  forwarding_loop,
  wrong_lid,
  wrong_gid,
  bad_directed_route,
  vl_mapping,
  p_key,
  q_key,
  m_key,
  cc_key,
  corrupted,
  injected,
  silent_node,
  queue_full,
};

inline constexpr std::array<std::string_view, 16> loss_names{"link_down",
                                                             "port_not_active",
                                                             "no_route",
                                                             "forwarding_loop",
                                                             "wrong_lid",
                                                             "wrong_gid",
                                                             "bad_directed_route",
                                                             "vl_mapping",
                                                             "p_key",
                                                             "q_key",
                                                             "m_key",
                                                             "cc_key",
                                                             "corrupted",
                                                             "injected",
                                                             "silent_node",
                                                             "queue_full"};

}  // namespace madloom::hardware
