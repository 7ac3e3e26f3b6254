#include "madloom/survey/surveyor.hpp"

namespace madloom {
namespace {

/// The pacers do the limiting.
ChannelOptions channel_options(const SweepOptions& options, unsigned patience) {
  return {.window = SIZE_MAX, .timeout = patience * options.timeout, .retries = options.retries};
}

Lid lid_for(const Topology::Port& end_port, unsigned round) {
  return Lid{raw(end_port.lid) + (end_port.lmc > 0 ? round : 0)};
}

}  // namespace

Surveyor::Surveyor(Requester& requester, const SweepOptions& options)
    : requester_(requester),
      tries_per_round_(options.retries + 1),
      smp_{SmpClient(requester, channel_options(options, 1)),
           SmpClient(requester, channel_options(options, 2))},
      performance_{PerformanceClient(requester, channel_options(options, 1)),
                   PerformanceClient(requester, channel_options(options, 2))},
      smp_pacer_(requester, options.max_window, options.timeout),
      performance_pacer_(requester, 4 * options.max_window, options.timeout) {
  for (SmpClient& client : smp_) client.set_m_key(options.m_key);
}

Task<Result<NodeInfo>> Surveyor::identify(Lane& lane, const Topology::Port& end_port) {
  return persist<NodeInfo>(smp_pacer_, fixed(lane), [this, end_port](Round round) {
    return smp_[round].get<NodeInfo>(lid_for(end_port, round));
  });
}

Task<Result<PortReading>> Surveyor::read(Lane& lane, const Topology::Port& end_port,
                                         unsigned port) {
  return persist<PortReading>(performance_pacer_, fixed(lane), [this, end_port, port](Round round) {
    return performance_[round].read(lid_for(end_port, round), port);
  });
}

Task<Result<void>> Surveyor::reset(Lane& lane, const Topology::Port& end_port, unsigned port) {
  return persist<void>(performance_pacer_, fixed(lane), [this, end_port, port](Round round) {
    return performance_[round].reset(lid_for(end_port, round), port);
  });
}

void Surveyor::forget_nodes() {
  for (PerformanceClient& client : performance_) client.forget_nodes();
}

SmpRoute Surveyor::detour(const Survey& survey, Way way) {
  const SmpRoute& usual = survey.routes[way.node];
  const auto other = find_route(survey.topology, way.node, usual);
  return other && way.along(*other).is_valid() ? *other : usual;
}

Failure Surveyor::not_asked() {
  return fail(std::errc::host_unreachable, "the node has stopped answering");
}

Failure Surveyor::silence(const Error& error, Round last) const {
  const std::string_view request = std::string_view(error.message);
  const unsigned tries = (last + 1) * tries_per_round_;
  return fail(error.code, "{}: no reply after {} {}", request.substr(0, request.rfind(": ")), tries,
              tries == 1 ? "try" : "tries");
}

}  // namespace madloom
