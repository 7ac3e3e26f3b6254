#pragma once

#include <deque>
#include <functional>

#include "madloom/port/mad_port.hpp"
#include "madloom/wire/sa_header.hpp"

namespace madloom {

/// A port in virtual time whose peer is the test: it shows each send, and receives what the test
/// gives it. It reaches what no fabric does, such as other QPs and a kernel's silences.
class ScriptedPort final : public MadPort {
 public:
  struct Sent {
    AgentId agent;
    Address to;
    Buffer bytes;
    TimePoint time;

    View<MadHeader> header() const { return View<MadHeader>(bytes); }
    std::uint16_t attribute_id() const { return header()[MadHeader::attribute_id]; }
  };

  /// The request turned round, with this data.
  Buffer& reply(const Sent& request, MadStatus status, Bytes data = {}) {
    Buffer bytes = request.bytes;
    const std::size_t offset = data_offset(request.header());
    bytes.resize(offset);
    bytes.insert(bytes.end(), data.begin(), data.end());
    bytes.resize(std::max(bytes.size(), request.bytes.size()));
    turn_into_response(bytes, status);
    return inbox_.emplace_back(Received{.agent = request.agent}, std::move(bytes)).second;
  }

  /// A reassembled table of exactly these bytes.
  Buffer& reply_table(const Sent& request, unsigned stride_bytes, Bytes data) {
    Buffer& bytes = reply(request, MadStatus::ok, data);
    bytes.resize(SaHeader::size_bytes + data.size());
    Editor<RmppHeader>(bytes).set(RmppHeader::active, true).set(RmppHeader::first, true);
    Editor<SaHeader>(bytes).set(SaHeader::attribute_offset, stride_bytes / 8);
    return bytes;
  }

  void time_out(const Sent& request) { end(request, Outcome::timed_out); }

  void end(const Sent& request, Outcome outcome) {
    inbox_.emplace_back(Received{.agent = request.agent, .outcome = outcome}, request.bytes);
  }

  Result<AgentId> register_agent(const AgentSpec&) override { return AgentId{next_agent_++}; }
  Result<void> unregister_agent(AgentId) override { return {}; }
  void cancel(AgentId, MgmtClass, std::uint32_t) override { ++cancels; }
  int fd() const override { return -1; }
  TimePoint now() const override { return now_; }
  Result<PortStatus> status() override {
    ++status_reads;
    return state;
  }

  Result<void> send(AgentId agent, const Address& to, Bytes message, const SendOptions&) override {
    if (to.lid == refused_lid) return fail(std::errc::invalid_argument, "cannot send there");
    sent.push_back({agent, to, Buffer(message.begin(), message.end()), now_});
    if (script) script(sent.back());
    return {};
  }

  Result<std::optional<Received>> receive() override {
    if (is_gone) return fail(std::errc::io_error, "the device is gone");
    if (inbox_.empty()) return std::nullopt;
    last_ = std::move(inbox_.front());
    inbox_.pop_front();
    last_.first.bytes = last_.second;
    return last_.first;
  }

  Result<void> wait(TimePoint deadline) override {
    if (!inbox_.empty()) return {};
    if (deadline == never) return fail(std::errc::resource_deadlock_would_occur, "stuck");
    now_ = std::max(now_, deadline);
    return {};
  }

  std::function<void(const Sent&)> script;
  std::deque<Sent> sent;
  unsigned cancels = 0;
  unsigned status_reads = 0;
  std::optional<Lid> refused_lid;
  bool is_gone = false;
  PortStatus state{.adapter_name = "test0",
                   .number = 1,
                   .state = PortState::active,
                   .lid = Lid{2},
                   .sm_lid = Lid{1},
                   .sm_sl = 3,
                   .pkeys = {PKey{0x7FFF}, default_pkey, PKey{0x8005}}};

 private:
  std::deque<std::pair<Received, Buffer>> inbox_;
  std::pair<Received, Buffer> last_;
  std::uint32_t next_agent_ = 0;
  TimePoint now_;
};

}  // namespace madloom
