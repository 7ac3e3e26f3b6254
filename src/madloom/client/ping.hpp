#pragma once

#include <memory>
#include <string>

#include "madloom/client/channel.hpp"
#include "madloom/client/mad_server.hpp"

namespace madloom {

/// The vendor class of ibping.
inline constexpr Service ping_service{MgmtClass{0x32}, 1, 0x001405};

/// The answer to a ping.
struct Pong {
  std::string host;  ///< As the server sent it: make it printable before showing it.
  Duration round_trip{};
};

/// Sends one ping, which `serve_ping` or `ibping -S` answers. The channel must outlive the task.
Task<Result<Pong>> ping(Channel& channel, Address to);

/// Answers pings with this name.
Result<std::unique_ptr<MadServer>> serve_ping(Requester& requester, std::string_view host);

}  // namespace madloom
