#include "madloom/fabric/endpoint.hpp"

#include <algorithm>

namespace madloom {

Endpoint::Endpoint(Fabric& fabric, PortRef port, Receiver receiver)
    : fabric_(fabric),
      host_(fabric.host_at(fabric.network()[port].end_port())),
      receiver_(std::move(receiver)) {}

Endpoint::~Endpoint() {
  for (std::uint32_t id = 0; id < agents_.size(); ++id) {
    if (agents_[id]) (void)unregister_agent(AgentId{id});
  }
}

Result<AgentId> Endpoint::register_agent(const AgentSpec& spec) {
  auto* const vacant = std::ranges::find(agents_, std::optional<AgentNumber>());
  if (vacant == agents_.end()) {
    return fail(std::errc::not_enough_memory, "an open port holds at most {} agents",
                agents_.size());
  }
  const auto number = host_.engine.register_agent(spec);
  if (!number) return fail(number.error());
  *vacant = *number;
  const AgentId id{static_cast<std::uint32_t>(vacant - agents_.begin())};
  host_.owners[*number] = {this, id};
  return id;
}

Result<void> Endpoint::unregister_agent(AgentId agent) {
  const auto number = number_of(agent);
  if (!number) return fail(std::errc::invalid_argument, "agent {} is not registered", raw(agent));
  // What was sent before must still leave, as it would have from a kernel.
  fabric_.run();
  agents_[raw(agent)].reset();
  host_.owners.erase(*number);
  fabric_.make_ready(host_);
  return host_.engine.unregister_agent(*number);
}

Result<void> Endpoint::send(AgentId agent, const Address& to, Bytes message,
                            const SendOptions& options) {
  const auto number = number_of(agent);
  if (!number) return fail(unknown_agent_error(agent));
  const auto sent = host_.engine.send(*number, to, message, options, fabric_.now());
  if (!sent) return fail(sent.error());
  fabric_.make_ready(host_);
  return {};
}

void Endpoint::cancel(AgentId agent, MgmtClass mgmt_class, std::uint32_t tid_low) {
  const auto request = find_request(agent, mgmt_class, tid_low);
  if (request && host_.engine.cancel(*request)) fabric_.make_ready(host_);
}

std::optional<AgentNumber> Endpoint::number_of(AgentId agent) const {
  return raw(agent) < agents_.size() ? agents_[raw(agent)] : std::nullopt;
}

std::optional<SendId> Endpoint::find_request(AgentId agent, MgmtClass mgmt_class,
                                             std::uint32_t tid_low) const {
  const auto number = number_of(agent);
  return number ? host_.engine.find_request(*number, mgmt_class, tid_low) : std::nullopt;
}

}  // namespace madloom
