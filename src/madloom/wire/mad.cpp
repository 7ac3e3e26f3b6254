#include "madloom/wire/mad.hpp"

#include "madloom/wire/smp.hpp"

namespace madloom {

void turn_into_response(MutableBytes mad, MadStatus status) {
  Editor<MadHeader> header(mad);
  header.set(MadHeader::method, Method::get_response).set(MadHeader::status, status);
  if (header[MadHeader::mgmt_class] == MgmtClass::subnet_directed) {
    Editor<DirectedHeader>(mad).set(DirectedHeader::returning, true);
  }
}

std::size_t data_offset(View<MadHeader> header) {
  const MgmtClass mgmt_class = header[MadHeader::mgmt_class];
  const bool opa = has_opa_layout(header);
  switch (mgmt_class) {
    case MgmtClass::subnet_lid_routed:
      return opa ? DirectedHeader::size_bytes : Smp::payload.range.first_byte();
    case MgmtClass::subnet_directed:
      return opa ? OpaDirectedSmp::size_bytes : Smp::payload.range.first_byte();
    case MgmtClass::performance:
      return opa ? MadHeader::size_bytes : 64;
    case MgmtClass::baseboard:
    case MgmtClass::congestion:
      return 64;
    default:
      return transport_header_bytes(mgmt_class);
  }
}

}  // namespace madloom
