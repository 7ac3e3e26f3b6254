#pragma once

#include <cstddef>
#include <cstdint>

#include "madloom/base/time.hpp"
#include "madloom/port/address.hpp"
#include "madloom/port/agent.hpp"
#include "madloom/wire/rmpp_header.hpp"

namespace madloom {

/// The largest message that madloom's own stack sends or reassembles.
inline constexpr std::size_t max_message_bytes = std::size_t{512} << 20;

/// What an open port keeps for a user who does not read. As in Linux, it drops what comes after.
inline constexpr std::size_t max_unread_records = 200'000;

/// How the timeout grows from one try to the next.
enum class Backoff : std::uint8_t {
  constant,   ///< T, T, T: what a kernel does.
  quadratic,  ///< T, 4T, 9T, 16T.
};

/// How a port waits for the response to one message.
struct SendOptions {
  Duration timeout{};    ///< How long each attempt waits for a response. Zero expects none.
  unsigned retries = 0;  ///< Further attempts after the first.
  Backoff backoff = Backoff::constant;
};

/// How a send ended.
enum class Outcome : std::uint8_t {
  success,
  timed_out,
  cancelled,
  aborted,      ///< An RMPP transfer in either direction was stopped or aborted.
  send_failed,  ///< The message could not leave.
};

/// What a port has to tell its user: a whole message, or that one of their sends failed.
struct Received {
  AgentId agent{};
  Outcome outcome = Outcome::success;           ///< `success` marks a message.
  RmppStatus rmpp_status = RmppStatus::normal;  ///< Why, if aborted.
  Address address;                              ///< The sender, or where the failed send went.
  Bytes bytes;                                  ///< The message, or the failed send's MadHeader.
  SendOptions options;                          ///< The failed send's.
};

/// Whether the stack, and not the agent, will cut this message into segments.
inline bool needs_segmenting(const AgentSpec& agent, Bytes message) {
  return agent.rmpp == RmppMode::stack && is_rmpp_active(message);
}

/// Linux's refusals of a send that depend only on the message. `port_version` is the newest base
/// version that the port carries.
Result<void> check_message(const AgentSpec& agent, BaseVersion port_version, Bytes message);

}  // namespace madloom
