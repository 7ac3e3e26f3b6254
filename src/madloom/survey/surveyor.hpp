#pragma once

#include <array>

#include "madloom/client/performance_client.hpp"
#include "madloom/client/smp_client.hpp"
#include "madloom/survey/pacer.hpp"
#include "madloom/survey/survey.hpp"

namespace madloom {

/// How hard a `Surveyor` presses the fabric.
struct SweepOptions {
  /// The most SMPs on the wire. Counter requests have flow control, and get four times as many.
  unsigned max_window = 32;
  Duration timeout = std::chrono::milliseconds(100);  ///< For each try of the first round.
  unsigned retries = 4;                               ///< In each round.
  std::uint64_t m_key = 0;
};

/// Sends the requests of sweeps, at a pace that is safe on a production fabric. A request that gets
/// no reply has a second round, with twice the timeout and by another route if there is one.
/// The requester must outlive it, and it must outlive its tasks.
class Surveyor {
 public:
  using Lane = Pacer::Lane;

  explicit Surveyor(Requester& requester, const SweepOptions& options = {});

  /// By directed route. If another route works, the survey keeps that one.
  /// `lane_of()` gives the node's lane, which may become known while the request waits.
  template <class Attribute, class LaneOf>
  Task<Result<Attribute>> get(Survey& survey, LaneOf lane_of, Way way, std::uint32_t modifier = 0) {
    return persist<Attribute>(smp_pacer_, lane_of, [this, &survey, way, modifier](Round round) {
      if (round == second) return get_by_detour<Attribute>(survey, way, modifier);
      return smp_[first].get<Attribute>(way.along(survey.routes[way.node]), modifier);
    });
  }

  // These go by LID. Where an end port has several, the second round takes the next.
  Task<Result<NodeInfo>> identify(Lane& lane, const Topology::Port& end_port);
  Task<Result<PortReading>> read(Lane& lane, const Topology::Port& end_port, unsigned port);
  Task<Result<void>> reset(Lane& lane, const Topology::Port& end_port, unsigned port);

  /// For when LIDs may have moved to other nodes.
  void forget_nodes();

  Requester& requester() { return requester_; }
  Pacer& smp_pacer() { return smp_pacer_; }
  std::uint64_t answered_count() const { return answered_count_; }
  /// Rounds that ended without a reply.
  std::uint64_t timeout_count() const { return timeout_count_; }

 private:
  enum Round : unsigned { first, second };

  template <class Value, class LaneOf, class Attempt>
  Task<Result<Value>> persist(Pacer& pacer, LaneOf lane_of, Attempt attempt) {
    for (Round round = first;;) {
      Lane& lane = lane_of();
      Pacer::Turn turn(pacer, lane,
                       round == first ? Pacer::Turn::Queue::last : Pacer::Turn::Queue::first);
      co_await turn;
      if (&lane != &lane_of()) continue;
      if (has_given_up_on(lane)) co_return not_asked();
      Task<Result<Value>> asking = attempt(round);
      Result<Value> result = co_await asking;
      if (result || result.error().code != std::errc::timed_out) {
        turn.answered();
        lane.timeouts_in_a_row = 0;
        ++answered_count_;
        co_return result;
      }
      turn.timed_out();
      ++lane.timeouts_in_a_row;
      ++timeout_count_;
      if (round == second || has_given_up_on(lane)) co_return silence(result.error(), round);
      round = second;
    }
  }

  template <class Attribute>
  Task<Result<Attribute>> get_by_detour(Survey& survey, Way way, std::uint32_t modifier) {
    const SmpRoute route = detour(survey, way);
    auto result = co_await smp_[second].get<Attribute>(way.along(route), modifier);
    if (result) survey.routes[way.node] = route;
    co_return result;
  }

  /// One request that fails both rounds may have met a bad cable. More means a dead node, and the
  /// rest of its requests would each take as long.
  static bool has_given_up_on(const Lane& lane) {
    return !lane.is_shared && lane.timeouts_in_a_row > 2;
  }
  static SmpRoute detour(const Survey& survey, Way way);
  static Failure not_asked();
  Failure silence(const Error& error, Round last) const;

  Requester& requester_;
  unsigned tries_per_round_;
  std::array<SmpClient, 2> smp_;
  std::array<PerformanceClient, 2> performance_;
  Pacer smp_pacer_;
  Pacer performance_pacer_;
  std::uint64_t answered_count_ = 0;
  std::uint64_t timeout_count_ = 0;
};

/// For `Surveyor::get`, where the node is known from the start.
inline auto fixed(Surveyor::Lane& lane) {
  return [&lane]() -> Surveyor::Lane& { return lane; };
}

/// How many nodes a sweep works on at once. Silent ones hold their places for long, so it is large.
inline constexpr std::size_t nodes_at_once = 2048;

}  // namespace madloom
