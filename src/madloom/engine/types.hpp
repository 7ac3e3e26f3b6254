#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "madloom/base/slot_pool.hpp"
#include "madloom/port/message.hpp"

namespace madloom {

/// An agent's number in its engine, and the high half of its requests' TIDs.
enum class AgentNumber : std::uint32_t {};

/// Names one send. It is never mistaken for a later one.
struct SendId {
  Slot slot = no_slot;
  std::uint32_t generation = 0;

  bool operator==(const SendId&) const = default;
};

/// One MAD on its way into or out of an engine. The bytes belong to whoever made this.
struct Datagram {
  Address peer;
  std::uint32_t local_qp = 1;
  Bytes bytes;
};

struct Transmit : Datagram {
  /// If this is a whole send, the one to name in `Engine::handle_transmit_done`.
  SendId send;
};

struct Event {
  enum class Kind : std::uint8_t { message, completion };

  Kind kind = Kind::message;
  AgentNumber agent{};
  SendId send;  ///< The send that ended, or the request that a message answers.
  Outcome outcome = Outcome::success;
  RmppStatus rmpp_status = RmppStatus::normal;
  Address peer;
  SendOptions options;  ///< Of the send that ended.
  Bytes bytes;          ///< The message, or the MadHeader of the send that ended.
};

/// Why a port dropped a packet that had reached it.
enum class Drop : std::uint8_t {
  malformed,
  wrong_qp,
  unclaimed,
  unmatched_response,  ///< Also late, duplicate and cancelled ones: nothing tells them apart.
  rmpp_no_transfer,
  rmpp_repeated,  ///< A segment that came before, or lies beyond the window.
  rmpp_invalid,
  rmpp_no_resources,
  client_not_reading,
  send_refused,  ///< After its sender had been told that it was accepted.
};

inline constexpr std::array<std::string_view, 10> drop_names{
    "malformed",     "wrong_qp",     "unclaimed",         "unmatched_response", "rmpp_no_transfer",
    "rmpp_repeated", "rmpp_invalid", "rmpp_no_resources", "client_not_reading", "send_refused"};

struct EngineStats {
  std::uint64_t retries = 0;
  std::uint64_t timeouts = 0;
  std::uint64_t transfers_sent = 0;
  std::uint64_t transfers_received = 0;
  std::array<std::uint64_t, drop_names.size()> drops{};

  void count(Drop reason) { ++drops[raw(reason)]; }
  std::uint64_t dropped(Drop reason) const { return drops[raw(reason)]; }
};

struct EngineLimits {
  std::size_t sends_per_agent = 131'072;
  std::size_t send_bytes_per_agent = 2 * max_message_bytes;
  /// Unfinished incoming transfers. The counts apply to requests: we asked for the responses.
  std::size_t transfers = 16'384;
  std::size_t transfers_per_peer = 256;
  std::size_t reassembly_bytes = 2 * max_message_bytes;
  std::size_t reassembly_bytes_per_peer = max_message_bytes;
  /// Finished transfers that are remembered. Past this, the oldest is forgotten early.
  std::size_t lingering_transfers = 4096;
};

}  // namespace madloom
