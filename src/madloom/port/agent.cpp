#include "madloom/port/agent.hpp"

namespace madloom {

Result<void> check_agent(const AgentSpec& spec) {
  const auto refuse = [&](std::string_view why) {
    return fail(std::errc::invalid_argument, "cannot register for class {:#04x} version {}: {}",
                raw(spec.mgmt_class), spec.class_version, why);
  };
  if (spec.qpn > 1) return refuse("management uses only QP0 and QP1");
  if (spec.rmpp > RmppMode::user) return refuse("unknown RMPP version");
  if (spec.mgmt_class == MgmtClass::none) {
    if (spec.rmpp == RmppMode::user) return refuse("an agent that does its own RMPP needs a class");
    return {};
  }
  if (spec.class_version >= 0x83) return refuse("the highest class version is 0x82");
  if (raw(spec.mgmt_class) >= 0x50 && spec.mgmt_class != MgmtClass::subnet_directed) {
    return refuse("the class is reserved");
  }
  if (has_oui(spec.mgmt_class) && (spec.oui == 0 || spec.oui > VendorHeader::oui.range.max())) {
    return refuse("a class in vendor range 2 needs a 24-bit OUI");
  }
  if (spec.rmpp == RmppMode::stack && !is_rmpp_class(spec.mgmt_class)) {
    return refuse("the class does not use RMPP");
  }
  if (is_subnet_class(spec.mgmt_class) != (spec.qpn == 0)) {
    return refuse("QP0 is for the subnet management classes, and QP1 for the rest");
  }
  return {};
}

Error unknown_agent_error(AgentId agent) {
  return {raw(agent) < max_agents_per_open_port ? std::errc::io_error : std::errc::invalid_argument,
          fmt::format("agent {} is not registered", raw(agent))};
}

}  // namespace madloom
