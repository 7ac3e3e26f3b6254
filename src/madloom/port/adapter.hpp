#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "madloom/wire/link_rate.hpp"
#include "madloom/wire/mad.hpp"
#include "madloom/wire/node_attributes.hpp"
#include "madloom/wire/port_info.hpp"

namespace madloom {

enum class LinkLayer : std::uint8_t { infiniband, omni_path, ethernet };

constexpr BaseVersion newest_base_version(LinkLayer layer) {
  return layer == LinkLayer::omni_path ? BaseVersion::omni_path : BaseVersion::infiniband;
}

/// What a host knows about one of its ports at one moment, without sending anything.
struct PortStatus {
  std::string adapter_name;
  unsigned number = 0;
  LinkLayer link_layer = LinkLayer::infiniband;
  PortState state = PortState::down;
  PhysicalState physical_state = PhysicalState::polling;
  double gigabits_per_second = 0;
  Lid lid{};
  unsigned lmc = 0;
  Lid sm_lid{};
  unsigned sm_sl = 0;
  std::uint32_t capability_mask = 0;
  Gid gid;  ///< The first. Its low half is the port's GUID.
  std::vector<PKey> pkeys;
};

/// Where the port's table has this partition. Full membership is preferred.
std::optional<std::uint16_t> find_pkey_index(const PortStatus& port, PKey pkey);

/// A device of a host: an adapter with its ports, or a switch with its port 0.
struct Adapter {
  std::string name;
  NodeType type = NodeType::adapter;
  Guid guid{};
  Guid system_image_guid{};
  std::string model;
  std::string firmware_version;
  std::vector<PortStatus> ports;
};

}  // namespace madloom
