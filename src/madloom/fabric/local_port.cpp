#include "madloom/fabric/local_port.hpp"

#include <algorithm>

#include "madloom/base/large_buffer.hpp"
#include "madloom/fabric/adapters.hpp"

namespace madloom {

LocalPort::LocalPort(Fabric& fabric, PortRef port)
    : fabric_(fabric),
      endpoint_(fabric, port, [this](const Received& received) { keep(received); }) {}

LocalPort::LocalPort(std::shared_ptr<Fabric> fabric, PortRef port) : LocalPort(*fabric, port) {
  owned_fabric_ = std::move(fabric);
}

Result<AgentId> LocalPort::register_agent(const AgentSpec& spec) {
  return endpoint_.register_agent(spec);
}

Result<void> LocalPort::unregister_agent(AgentId agent) {
  return endpoint_.unregister_agent(agent);
}

Result<void> LocalPort::send(AgentId agent, const Address& to, Bytes message,
                             const SendOptions& options) {
  auto sent = endpoint_.send(agent, to, message, options);
  fabric_.run();
  return sent;
}

void LocalPort::cancel(AgentId agent, MgmtClass mgmt_class, std::uint32_t tid_low) {
  endpoint_.cancel(agent, mgmt_class, tid_low);
}

Result<std::optional<Received>> LocalPort::receive() {
  if (unread_.empty()) fabric_.run();
  recycle(last_read_);
  if (unread_.empty()) return std::nullopt;
  Record& record = unread_.front();
  unread_.pop();
  last_read_.swap(record.bytes);
  unread_bytes_ -= last_read_.size();
  record.received.bytes = last_read_;
  return record.received;
}

Result<void> LocalPort::wait(TimePoint deadline) {
  fabric_.run();
  while (unread_.empty() && fabric_.now() < deadline) {
    const TimePoint next = std::min(deadline, fabric_.next_deadline());
    if (next == never) {
      return fail(std::errc::resource_deadlock_would_occur,
                  "nothing more can happen on the private fabric, so the wait would never end");
    }
    fabric_.advance_to(next);
  }
  return {};
}

Result<PortStatus> LocalPort::status() {
  return describe_port(fabric_, endpoint_.port(), adapter_name(*endpoint_.port().node, 0));
}

void LocalPort::keep(const Received& received) {
  const bool is_full = unread_.size() >= max_unread_records || unread_bytes_ >= max_message_bytes;
  if (is_full && received.outcome == Outcome::success) {
    return fabric_.count_drop(Drop::client_not_reading);
  }
  unread_bytes_ += received.bytes.size();
  Record& record = unread_.push();
  record.received = received;
  reserve_large(record.bytes, received.bytes.size());
  record.bytes.assign(received.bytes.begin(), received.bytes.end());
}

}  // namespace madloom
