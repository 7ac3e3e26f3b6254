#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "madloom/client/sa_client.hpp"

namespace madloom {

/// A filter for every generic notice, from any port.
InformInfo all_notices();
/// A filter for one trap, from any port.
InformInfo notices_of(TrapNumber trap);

/// How often a `Subscription` is renewed, and how much it holds.
struct SubscriptionOptions {
  /// An SM that restarts at the same LID forgets its subscribers, and umad does not tell them. So
  /// the SA is asked this often whether it still has the subscription.
  Duration check_interval = std::chrono::seconds(2);
  Duration renewal_interval = std::chrono::seconds(30);
  std::size_t max_unread_notices = 65536;
};

/// A notice, or else word that some may have been missed.
struct SubscriptionEvent {
  std::optional<Notice> notice;
  std::string gap;  ///< Why, if there is no notice.
  TimePoint time;   ///< When it came, by the port's clock.
};

/// Notices from the SA. It acknowledges each Report, drops repeats, and subscribes again when the
/// SA has lost it. A port has one receiver of Reports, and so one subscription, with any number of
/// filters. The `SaClient` must outlive it.
class Subscription {
 public:
  /// No filter means `all_notices()`.
  static Task<Result<std::unique_ptr<Subscription>>> start(SaClient& sa,
                                                           std::vector<InformInfo> filters = {},
                                                           SubscriptionOptions options = {});
  /// Unless `stop` has succeeded, asks the SA to forget the subscription, without waiting.
  ~Subscription();

  /// Cancelling it loses nothing.
  Task<SubscriptionEvent> next();
  /// The next event, if one has come.
  std::optional<SubscriptionEvent> poll();

  /// Asks the SA now, and adds a gap unless it confirms the subscription. Await it before taking
  /// the lack of a gap for the last word.
  Task<> check();

  /// Unsubscribes, and waits for the SA to confirm it.
  Task<Result<void>> stop();

 private:
  struct State;

  explicit Subscription(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace madloom
