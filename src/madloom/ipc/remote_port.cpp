#include "madloom/ipc/remote_port.hpp"

#include <algorithm>

namespace madloom {
namespace {

using ipc::Operation;
using ipc::RequestHeader;

std::uint64_t request_key(AgentId agent, View<MadHeader> header) {
  return std::uint64_t{raw(agent)} << 40 | std::uint64_t{raw(header[MadHeader::mgmt_class])} << 32 |
         header[MadHeader::tid_low];
}

AgentId agent_of(std::uint64_t key) { return static_cast<AgentId>(key >> 40); }

TimePoint last_timeout(const SendOptions& options) {
  const std::chrono::duration<double> total = options.timeout * (options.retries + 1.0);
  return total > std::chrono::hours(24)
             ? never
             : Clock::now() + std::chrono::duration_cast<Duration>(total);
}

}  // namespace

Result<std::unique_ptr<RemotePort>> RemotePort::open(RemoteAddress address,
                                                     std::string_view adapter_name,
                                                     unsigned port_number) {
  auto host = RemoteHost::connect(std::move(address));
  if (!host) return fail(host.error());
  const auto choice = host->choose_port(adapter_name, port_number);
  if (!choice) return fail(choice.error());
  auto reply = host->ask(Operation::open_port, *choice);
  if (!reply) return fail(reply.error());
  if (reply->files.size() != 2) return fail(std::errc::protocol_error, "the fabric sent no port");
  auto shared = ipc::map_shared_port(reply->files[0]);
  if (!shared) return fail(shared.error());
  return std::unique_ptr<RemotePort>(
      new RemotePort(std::move(*host), *choice, std::move(*shared), std::move(reply->files[1])));
}

RemotePort::RemotePort(RemoteHost host, const RemoteHost::Choice& choice, ipc::SharedMapping shared,
                       FileDescriptor doorbell)
    : host_(std::move(host)),
      adapter_name_(choice.adapter.name),
      // A host is not told how many ports its switch has. The fabric refuses what this lets by.
      station_{choice.adapter.type == NodeType::switch_node, UINT8_MAX,
               static_cast<std::uint16_t>(choice.port.number)},
      port_version_(newest_base_version(choice.port.link_layer)),
      channel_(std::move(shared), std::move(doorbell)) {}

Result<AgentId> RemotePort::register_agent(const AgentSpec& spec) {
  ipc::Request request(Operation::register_agent);
  ipc::set_agent_spec(request.header, spec);
  const auto reply = host_.call(request);
  if (!reply) return fail(reply.error());
  agents_.at(reply->value) = spec;
  return AgentId{reply->value};
}

Result<void> RemotePort::unregister_agent(AgentId agent) {
  const auto reply = ask_about(Operation::unregister_agent, agent);
  if (!reply) return fail(reply.error());
  agents_.at(raw(agent)).reset();
  const std::lock_guard lock(unanswered_mutex_);
  for (auto entry = unanswered_.begin(); entry != unanswered_.end();) {
    entry = agent_of(entry->first) == agent ? unanswered_.erase(entry) : std::next(entry);
  }
  return {};
}

Result<void> RemotePort::send(AgentId agent, const Address& to, Bytes message,
                              const SendOptions& options) {
  if (raw(agent) >= agents_.size() || !agents_[raw(agent)]) return fail(unknown_agent_error(agent));
  if (auto valid = check_message(*agents_[raw(agent)], port_version_, message); !valid)
    return valid;
  if (auto routed = smi::check_route(message, station_); !routed) return routed;

  const View<MadHeader> header(message);
  const bool is_own_segment =
      is_rmpp_active(message) && !needs_segmenting(*agents_[raw(agent)], message);
  if (!is_response(header) && !is_own_segment) {
    if (auto fresh = track(agent, header, options); !fresh) return fresh;
  }
  return channel_.write({.agent = agent, .address = to, .bytes = message, .options = options});
}

void RemotePort::cancel(AgentId agent, MgmtClass mgmt_class, std::uint32_t tid_low) {
  // If the fabric has gone, so has the request.
  (void)ask_about(Operation::cancel, agent, mgmt_class, tid_low);
}

Result<std::optional<Received>> RemotePort::receive() {
  auto received = peek();
  if (received && *received) pop(**received);
  return received;
}

Result<void> RemotePort::wait(TimePoint deadline) {
  const auto woken = channel_.wait(deadline);
  if (woken || woken.error().code == std::errc::interrupted) return {};
  return fail(woken.error());
}

int RemotePort::fd() const {
  channel_.expect_polling();
  return channel_.fd();
}

Result<PortStatus> RemotePort::status() {
  const auto choice = host_.choose_port(adapter_name_, station_.port);
  if (!choice) return fail(choice.error());
  return choice->port;
}

void RemotePort::pop(const Received& peeked) {
  const auto header = View<MadHeader>::of(peeked.bytes);
  // A response ends a request, and so does the failure of anything but a response.
  if (header && is_response(*header) == (peeked.outcome == Outcome::success)) {
    const std::lock_guard lock(unanswered_mutex_);
    unanswered_.erase(request_key(peeked.agent, *header));
  }
  channel_.pop();
}

bool RemotePort::expects_timeout_between(TimePoint from, TimePoint to) const {
  const std::lock_guard lock(unanswered_mutex_);
  return std::any_of(unanswered_.begin(), unanswered_.end(), [&](const auto& request) {
    return request.second >= from && request.second <= to;
  });
}

Result<void> RemotePort::track(AgentId agent, View<MadHeader> request, const SendOptions& options) {
  const std::uint64_t key = request_key(agent, request);
  const bool is_timed = options.timeout > Duration::zero();
  std::unique_lock lock(unanswered_mutex_);
  if (unanswered_.contains(key)) {
    lock.unlock();
    // The TID is free again as soon as the request ends, even if that end is still unread.
    const auto pending = ask_about(Operation::is_pending, agent, request[MadHeader::mgmt_class],
                                   request[MadHeader::tid_low]);
    if (!pending) return fail(pending.error());
    if (pending->value != 0) {
      return fail(std::errc::invalid_argument, "a send with TID {:#x} is still unfinished",
                  request[MadHeader::tid_low]);
    }
    lock.lock();
  }
  if (is_timed) unanswered_[key] = last_timeout(options);
  return {};
}

Result<ipc::Reply> RemotePort::ask_about(Operation operation, AgentId agent, MgmtClass mgmt_class,
                                         std::uint32_t tid_low) {
  ipc::Request request(operation);
  request.header.set(RequestHeader::agent, agent)
      .set(RequestHeader::mgmt_class, mgmt_class)
      .set(RequestHeader::tid_low, tid_low);
  return host_.call(request);
}

}  // namespace madloom
