#include "madloom/port/message.hpp"

#include <algorithm>

namespace madloom {

Result<void> check_message(const AgentSpec& agent, BaseVersion port_version, Bytes message) {
  const auto refuse = [&](std::string_view why) {
    return fail(std::errc::invalid_argument, "cannot send a message of {} bytes: {}",
                message.size(), why);
  };
  if (message.size() < RmppHeader::size_bytes) return refuse("the shortest has 36");
  const View<MadHeader> header(message);
  const MgmtClass mgmt_class = header[MadHeader::mgmt_class];
  if (message.size() < transport_header_bytes(mgmt_class)) {
    return refuse("it is shorter than the header of its class");
  }
  if (agent.rmpp == RmppMode::stack && !is_rmpp_class(mgmt_class)) {
    return refuse("an RMPP agent sends only classes that use RMPP");
  }
  if (message.size() > max_message_bytes) return refuse("the limit is 512 MiB");
  const std::size_t mad_bytes =
      std::min(max_mad_bytes(port_version), max_mad_bytes(header[MadHeader::base_version]));
  if (message.size() > mad_bytes && !needs_segmenting(agent, message)) {
    return refuse("more than one MAD needs an RMPP agent and the Active flag");
  }
  return {};
}

}  // namespace madloom
