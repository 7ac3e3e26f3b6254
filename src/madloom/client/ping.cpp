#include "madloom/client/ping.hpp"

#include <algorithm>

namespace madloom {

Task<Result<Pong>> ping(Channel& channel, Address to) {
  const TimePoint start = channel.requester().now();
  Exchange exchange(channel, {.service = ping_service, .to = to, .attribute_name = "ping"});
  const auto reply = co_await exchange;
  if (!reply && reply.error().code == std::errc::not_supported) {
    co_return exchange.failure(std::errc::connection_refused,
                               "the port answers, but no ping server runs on it");
  }
  if (!reply) co_return fail(reply.error());
  Pong pong{std::string(reply->data.begin(), std::ranges::find(reply->data, 0)),
            channel.requester().now() - start};
  co_return pong;
}

Result<std::unique_ptr<MadServer>> serve_ping(Requester& requester, std::string_view host) {
  // ibping's client does not use RMPP, and expects a zero byte after the name.
  constexpr std::size_t longest_name = ib_mad_bytes - VendorHeader::size_bytes - 1;
  if (host.size() > longest_name) {
    return fail(std::errc::invalid_argument, "a ping carries a name of at most {} bytes",
                longest_name);
  }
  return MadServer::start(requester, {.service = ping_service},
                          [name = Buffer(host.begin(), host.end())](const Incoming& request) {
                            return request.reply(name);
                          });
}

}  // namespace madloom
