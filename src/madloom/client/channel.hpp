#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "madloom/client/requester.hpp"
#include "madloom/client/service.hpp"

namespace madloom {

/// How a `Channel` paces and repeats its requests.
struct ChannelOptions {
  /// How many requests may be outstanding. The rest wait in order, with no timer running.
  std::size_t window = 16;
  Duration timeout = std::chrono::seconds(1);  ///< For each try.
  unsigned retries = 2;
  Backoff backoff = Backoff::constant;  ///< A kernel knows only `constant`.
  /// The pause after a request's first BUSY. It doubles with each one after that.
  Duration busy_pause = std::chrono::milliseconds(100);
  unsigned busy_retries = 7;
  unsigned max_redirects = 4;
};

/// What to ask, and of whom.
struct Request {
  Service service;
  std::optional<Address> to;  ///< The channel's peer, if none is given.
  Method method = Method::get;
  std::uint16_t attribute_id = 0;
  std::uint32_t modifier = 0;
  Framing framing = Framing::automatic;
  std::string_view attribute_name;  ///< For error messages. It must outlive the request.
  std::size_t min_reply_bytes = 0;  ///< A reply with less data is an error.
};

/// A successful reply, in the port's own buffer. The views last until the next `co_await`.
struct Reply {
  Bytes message;
  Bytes data;  ///< What follows the header of the class.
};

/// The attribute in a reply whose request set `min_reply_bytes` to the attribute's size.
template <class Attribute>
Result<Attribute> attribute_of(Result<Reply> reply) {
  if (!reply) return fail(std::move(reply.error()));
  return Attribute::from(reply->data);
}

/// The data of a reply, to keep.
Result<Buffer> data_of(Result<Reply> reply);

/// A request for an attribute, which the reply must hold whole.
Request request_for(const Service& service, Method method, const Schema& schema);

/// A stream of requests that share a window.
///
/// A channel may have a peer. Requests that name no address go there, and while it answers BUSY no
/// new request leaves. A redirection moves it, until a request cannot be sent there or gets no
/// answer. The channel must outlive its requests.
class Channel {
 public:
  explicit Channel(Requester& requester, const ChannelOptions& options = {})
      : requester_(requester), options_(options) {}

  /// Asks, and gives the data of the reply. `Exchange` does the same without copies.
  Task<Result<Buffer>> call(Request request, Buffer data = {});

  const ChannelOptions& options() const { return options_; }
  /// They take effect at once, so the window can follow the fabric's behaviour.
  void set_options(const ChannelOptions& options);

  const std::optional<Address>& peer() const { return peer_; }
  void set_peer(const Address& peer) { peer_ = default_peer_ = peer; }
  void redirect_peer(const Address& target) { peer_ = target; }

  std::size_t outstanding() const { return outstanding_; }
  Requester& requester() { return requester_; }

 private:
  friend class Exchange;

  /// Sends from the ready queue, so that cancelling many requests sends none of them.
  struct Admission : Waiter {
    explicit Admission(Channel& owner) : channel(owner) {}
    void wake() override { channel.admit(); }
    Channel& channel;
  };

  bool has_room() const {
    return outstanding_ < std::max<std::size_t>(options_.window, 1) && busy_ == 0;
  }
  void admit();
  void admit_soon();

  Requester& requester_;
  ChannelOptions options_;
  std::optional<Address> peer_;
  std::optional<Address> default_peer_;
  List<Exchange> queue_;
  std::size_t outstanding_ = 0;
  std::size_t busy_ = 0;  // Requests whose last answer from the peer was BUSY.
  Admission admission_{*this};
};

/// One request, from its place in the window to its reply, through BUSY and redirection. Await it
/// once. It allocates nothing for a message of one MAD. Destroying it cancels the request.
class [[nodiscard]] Exchange : public Suspension {
 public:
  /// Copies the data.
  Exchange(Channel& channel, const Request& request, Bytes data = {});
  /// `complete(message)` fills in the header of the class. If it fails, so does the exchange.
  template <class Complete>
  Exchange(Channel& channel, const Request& request, Bytes data, Complete complete)
      : Exchange(channel, request, data) {
    if (const Result<void> completed = complete(message()); !completed) {
      refuse(completed.error());
    }
  }
  ~Exchange() override;

  bool await_ready() const { return state_ == State::done; }
  void await_suspend(std::coroutine_handle<> awaiter);
  /// A reply with a status other than zero is an error.
  Result<Reply> await_resume();

  /// Instead of awaiting: sends the request once, outside the window, and expects no reply.
  Result<void> send_and_forget();

  /// Where the request last went, after any redirection.
  const Address& address() const { return address_; }

  /// An error that says what was asked and of whom, and then `what`.
  Failure failure(std::errc code, std::string_view what);

 private:
  friend class Channel;
  friend class Requester;

  enum class State : std::uint8_t { idle, queued, in_flight, paused, done };

  MutableBytes message();
  void refuse(const Error& error);
  void start();
  void transmit();
  Result<void> send(const SendOptions& options);
  void handle(const Received& received);
  void handle_reply(Bytes reply);
  void handle_busy();
  void handle_redirect(Bytes reply);
  bool is_overdue(TimePoint now);
  void give_up();
  void abandon_redirection();
  Task<> pause_and_retry(Duration pause);
  Task<> redirect_and_retry(Buffer reply);
  void set_busy(bool is_busy);
  void leave_channel();
  void finish(Result<Reply> result);

  Channel& channel_;
  State state_ = State::idle;
  bool goes_to_peer_;
  bool is_busy_ = false;
  unsigned busy_answers_ = 0;
  unsigned redirects_ = 0;
  AgentId agent_{};
  std::uint32_t oui_;
  std::uint32_t tid_ = 0;
  Duration patience_{};  // The watchdog's.
  TimePoint first_watched_at_;
  Address address_;
  std::string_view attribute_name_;
  std::size_t min_reply_bytes_;
  Result<Reply> result_;
  Task<> detour_;  // The pause or the redirection, while the state is `paused`.
  std::size_t size_bytes_ = 0;
  Buffer large_;
  std::array<std::uint8_t, ib_mad_bytes> small_{};
};

}  // namespace madloom
