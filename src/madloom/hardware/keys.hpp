#pragma once

#include <optional>

#include "madloom/hardware/network.hpp"
#include "madloom/hardware/packet.hpp"
#include "madloom/port/address.hpp"

// The checks of M_Key, P_Key, Q_Key and GID. A failed check is counted and trapped here.
namespace madloom::hardware {

/// Partition enforcement at a switch's outer port, whose table mirrors its neighbour's.
bool lets_in(const Port& port, PKey pkey);
bool lets_out(const Port& port, PKey pkey);

/// What an end port makes of a packet: its sender as an agent sees it, or why it was refused.
struct Admission {
  Address sender;
  std::optional<Loss> loss;
};

Admission admit(Network& network, Port& port, const Packet& packet);

enum class MKeyVerdict : std::uint8_t { granted, granted_without_key, refused };

/// `granted_without_key`: the reply must not show the port's key.
MKeyVerdict check_m_key(Network& network, Port& port, const Packet& smp, TimePoint now);

}  // namespace madloom::hardware
