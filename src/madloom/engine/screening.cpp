#include "madloom/engine/screening.hpp"

#include "madloom/wire/class_port_info.hpp"

namespace madloom {
namespace {

bool has_valid_size(Bytes mad, BaseVersion port_version) {
  const auto header = View<MadHeader>::of(mad);
  if (!header) return false;
  const BaseVersion version = (*header)[MadHeader::base_version];
  if (version == BaseVersion::infiniband) return mad.size() == ib_mad_bytes;
  if (version != BaseVersion::omni_path || port_version != version) return false;
  const MgmtClass mgmt_class = (*header)[MadHeader::mgmt_class];
  if (is_rmpp_active(mad) && mad.size() < transport_header_bytes(mgmt_class)) return false;
  if (is_subnet_class(mgmt_class) && mad.size() < data_offset(*header)) return false;
  return mad.size() <= opa_mad_bytes;
}

}  // namespace

std::optional<Drop> screen(Bytes mad, std::uint32_t local_qp, BaseVersion port_version) {
  if (!has_valid_size(mad, port_version)) return Drop::malformed;
  const View<MadHeader> header(mad);
  if (local_qp != (is_subnet_class(header[MadHeader::mgmt_class]) ? 0 : 1)) return Drop::wrong_qp;
  if (header[MadHeader::mgmt_class] == MgmtClass::communication &&
      header[MadHeader::method] != Method::send &&
      header[MadHeader::attribute_id] != ClassPortInfo::id) {
    return Drop::malformed;
  }
  return std::nullopt;
}

bool turn_into_unsupported_reply(Buffer& mad) {
  const View<MadHeader> header(mad);
  if (!is_get_or_set(header) || is_response(header)) return false;
  if (is_rmpp_active(mad)) {
    // An ACK for a GetResp looks like a Get. Answering it would set two ports talking for ever.
    Editor<RmppHeader> rmpp(mad);
    if (rmpp[RmppHeader::type] != RmppType::data || !rmpp[RmppHeader::first]) return false;
    rmpp.set(RmppHeader::whole, {});
  }
  turn_into_response(mad, MadStatus::unsupported_attribute);
  if (header[MadHeader::base_version] == BaseVersion::omni_path) {
    const bool is_smp = is_subnet_class(header[MadHeader::mgmt_class]);
    if (!is_smp) mad.resize(MadHeader::size_bytes);
    if (is_smp && header[MadHeader::class_version] == opa_class_version) {
      mad.resize(data_offset(header));
    }
  }
  return true;
}

}  // namespace madloom
