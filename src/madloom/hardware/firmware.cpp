#include "madloom/hardware/firmware.hpp"

#include "madloom/hardware/service_agents.hpp"
#include "madloom/hardware/sma.hpp"
#include "madloom/wire/class_port_info.hpp"
#include "madloom/wire/congestion.hpp"
#include "madloom/wire/mellanox.hpp"

namespace madloom::hardware {
namespace {

struct OwnAgent {
  std::optional<MadStatus> (*serve)(Request&) = nullptr;
  unsigned class_version = 1;
};

OwnAgent agent_for(const Node& node, View<MadHeader> header) {
  const MgmtClass mgmt_class = header[MadHeader::mgmt_class];
  if (is_subnet_class(mgmt_class)) {
    return sma_serves(node, header[MadHeader::attribute_id]) ? OwnAgent{serve_smp} : OwnAgent{};
  }
  if (mgmt_class == MgmtClass::performance) return {serve_performance};
  if (mgmt_class == MgmtClass::congestion)
    return {serve_congestion_control, congestion_class_version};
  if (mgmt_class == mellanox_class && node.identity->vendor_id == mellanox_vendor_id) {
    return {serve_mellanox};
  }
  return {};
}

}  // namespace

bool firmware_serves(const Node& node, const Packet& packet) {
  const View<MadHeader> header = packet.header();
  return header[MadHeader::base_version] == BaseVersion::infiniband && is_get_or_set(header) &&
         agent_for(node, header).serve != nullptr;
}

bool serve(Request& request) {
  const View<MadHeader> header = request.packet.header();
  const OwnAgent agent = agent_for(request.node(), header);
  const bool knows_version = header[MadHeader::class_version] == agent.class_version;
  const auto status = knows_version ? agent.serve(request) : MadStatus::bad_version;
  if (status) turn_into_response(request.packet.mad, *status);
  return status.has_value();
}

MadStatus serve_common_attribute(const Request& request, std::uint32_t capabilities,
                                 std::uint32_t capabilities2) {
  constexpr unsigned about_one_second = 18;
  if (request.attribute() != ClassPortInfo::id) return MadStatus::unsupported_attribute;
  ClassPortInfo info;
  info.set(ClassPortInfo::base_version, raw(BaseVersion::infiniband))
      .set(ClassPortInfo::class_version, request.packet.header()[MadHeader::class_version])
      .set(ClassPortInfo::capability_mask, capabilities)
      .set(ClassPortInfo::capability_mask2, capabilities2)
      .set(ClassPortInfo::resp_time_value, about_one_second);
  // A Set names a destination for traps, and these agents send none.
  return request.answer(info);
}

}  // namespace madloom::hardware
