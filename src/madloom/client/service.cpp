#include "madloom/client/service.hpp"

#include <algorithm>

#include "madloom/wire/rmpp_header.hpp"

namespace madloom {

Frame frame_for(View<MadHeader> header, std::size_t data_bytes, Framing framing) {
  const std::size_t offset = data_offset(header);
  const std::size_t size = offset + data_bytes;
  const BaseVersion version = header[MadHeader::base_version];
  if (is_rmpp_class(header[MadHeader::mgmt_class]) &&
      (framing == Framing::rmpp || size > max_mad_bytes(version))) {
    return {offset, size, true};
  }
  // Omni-Path's MADs are as long as they need to be, in units of eight bytes.
  constexpr std::size_t shortest_opa_bytes = 40;
  if (version == BaseVersion::omni_path) {
    return {offset, std::max(shortest_opa_bytes, (size + 7) / 8 * 8)};
  }
  return {offset, std::max(ib_mad_bytes, size)};
}

void write_framing(MutableBytes message, const Frame& frame) {
  if (!is_rmpp_class(View<MadHeader>(message)[MadHeader::mgmt_class])) return;
  Editor<RmppHeader> header(message);
  header.set(RmppHeader::whole, {});
  if (!frame.uses_rmpp) return;
  header.set(RmppHeader::version, supported_rmpp_version)
      .set(RmppHeader::type, RmppType::data)
      .set(RmppHeader::active, true);
}

}  // namespace madloom
