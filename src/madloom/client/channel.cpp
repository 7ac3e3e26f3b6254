#include "madloom/client/channel.hpp"

#include <algorithm>

#include "madloom/client/describe.hpp"
#include "madloom/client/redirect.hpp"
#include "madloom/wire/path_records.hpp"
#include "madloom/wire/smp.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_busy_pause = 10s;

/// When a port that has said nothing will never say anything. A kernel reports neither an aborted
/// transfer, nor a transmit error, nor an unanswered SMP to its own node.
Duration watchdog_time(const SendOptions& options, MgmtClass mgmt_class) {
  // A transfer that makes progress outlasts the timeouts of its request.
  const Duration grace = is_rmpp_class(mgmt_class) ? 60s : 5s;
  const std::int64_t tries = std::int64_t{options.retries} + 1;
  const std::int64_t waits =
      options.backoff == Backoff::constant ? tries : tries * (tries + 1) * (2 * tries + 1) / 6;
  return waits * options.timeout + grace;
}

MadStatus status_of(Bytes reply) {
  const View<MadHeader> header(reply);
  const bool is_directed = header[MadHeader::mgmt_class] == MgmtClass::subnet_directed &&
                           reply.size() >= DirectedHeader::size_bytes;
  return is_directed ? View<DirectedHeader>(reply)[DirectedHeader::status]
                     : header[MadHeader::status];
}

bool is_expected_attribute(View<MadHeader> request, View<MadHeader> reply) {
  const std::uint16_t id = reply[MadHeader::attribute_id];
  if (request[MadHeader::mgmt_class] == MgmtClass::subnet_administration) {
    if (request[MadHeader::method] == Method::get_trace_table && id == TraceRecord::id) return true;
    if (request[MadHeader::method] == Method::get_multi && id == PathRecord::id) return true;
  }
  return id == request[MadHeader::attribute_id];
}

}  // namespace

Result<Buffer> data_of(Result<Reply> reply) {
  if (!reply) return fail(std::move(reply.error()));
  return Buffer(reply->data.begin(), reply->data.end());
}

Request request_for(const Service& service, Method method, const Schema& schema) {
  return {.service = schema.is_omni_path ? in_omni_path(service) : service,
          .method = method,
          .attribute_id = schema.id,
          .attribute_name = schema.name,
          .min_reply_bytes = schema.size_bytes};
}

Task<Result<Buffer>> Channel::call(Request request, Buffer data) {
  Exchange exchange(*this, request, data);
  co_return data_of(co_await exchange);
}

void Channel::set_options(const ChannelOptions& options) {
  options_ = options;
  admit_soon();
}

void Channel::admit() {
  while (!queue_.empty() && has_room()) queue_.pop_front().start();
}

void Channel::admit_soon() {
  if (!queue_.empty() && !admission_.is_linked()) requester_.scheduler().post(admission_);
}

Exchange::Exchange(Channel& channel, const Request& request, Bytes data)
    : channel_(channel),
      goes_to_peer_(!request.to),
      oui_(request.service.oui),
      address_(request.to.value_or(channel.peer_.value_or(Address{}))),
      attribute_name_(request.attribute_name),
      min_reply_bytes_(request.min_reply_bytes) {
  Editor<MadHeader>(small_)
      .set(MadHeader::base_version, request.service.base_version)
      .set(MadHeader::mgmt_class, request.service.mgmt_class)
      .set(MadHeader::class_version, request.service.class_version)
      .set(MadHeader::method, request.method)
      .set(MadHeader::attribute_id, request.attribute_id)
      .set(MadHeader::attribute_modifier, request.modifier);
  if (has_oui(request.service.mgmt_class))
    Editor<VendorHeader>(small_).set(VendorHeader::oui, oui_);
  const Frame frame = frame_for(View<MadHeader>(small_), data.size(), request.framing);
  write_framing(small_, frame);
  size_bytes_ = frame.size_bytes;
  if (size_bytes_ > small_.size()) {
    large_.resize(size_bytes_);
    std::ranges::copy(small_, large_.begin());
  }
  std::ranges::copy(data, message().data() + frame.data_offset);
}

Exchange::~Exchange() {
  if (state_ == State::in_flight) {
    channel_.requester_.untrack(*this);
    channel_.requester_.port().cancel(agent_, View<MadHeader>(small_)[MadHeader::mgmt_class], tid_);
  }
  if (state_ == State::in_flight || state_ == State::paused) leave_channel();
}

MutableBytes Exchange::message() {
  return {large_.empty() ? small_.data() : large_.data(), size_bytes_};
}

void Exchange::await_suspend(std::coroutine_handle<> awaiter) {
  coroutine = awaiter;
  if (channel_.queue_.empty() && channel_.has_room()) return start();
  state_ = State::queued;
  channel_.queue_.push_back(*this);
}

Result<Reply> Exchange::await_resume() { return std::move(result_); }

Result<void> Exchange::send_and_forget() {
  if (!result_) return fail(result_.error());
  return send({});
}

Failure Exchange::failure(std::errc code, std::string_view what) {
  const bool has_address = !goes_to_peer_ || channel_.peer_;
  return fail(code, "{}: {}",
              describe_request(message(), attribute_name_, has_address ? &address_ : nullptr),
              what);
}

void Exchange::refuse(const Error& error) {
  result_ = failure(error.code, error.message);
  state_ = State::done;
}

void Exchange::start() {
  ++channel_.outstanding_;
  transmit();
}

void Exchange::transmit() {
  const ChannelOptions& options = channel_.options_;
  if (options.timeout <= Duration::zero()) {
    return finish(failure(std::errc::invalid_argument, "the timeout must be more than zero"));
  }
  const SendOptions send_options{options.timeout, options.retries, options.backoff};
  if (auto sent = send(send_options); !sent) return finish(fail(std::move(sent.error())));
  state_ = State::in_flight;
  patience_ = watchdog_time(send_options, View<MadHeader>(small_)[MadHeader::mgmt_class]);
  first_watched_at_ = never;
  channel_.requester_.track(*this);
}

Result<void> Exchange::send(const SendOptions& options) {
  Requester& requester = channel_.requester_;
  if (goes_to_peer_) {
    if (!channel_.peer_) return failure(std::errc::destination_address_required, "no address");
    address_ = *channel_.peer_;
  }
  Editor<MadHeader> header(message());
  const auto agent = requester.agent_for(header[MadHeader::mgmt_class], oui_);
  if (!agent) return failure(agent.error().code, agent.error().message);
  agent_ = *agent;
  // A receiver remembers finished transfers, so a request that goes again needs a new TID.
  tid_ = requester.next_tid();
  header.set(MadHeader::tid_low, tid_);
  const auto sent = requester.port().send(agent_, address_, message(), options);
  if (sent) return {};
  abandon_redirection();
  return failure(sent.error().code, sent.error().message);
}

void Exchange::handle(const Received& received) {
  if (received.outcome == Outcome::success) return handle_reply(received.bytes);
  if (received.outcome == Outcome::timed_out || received.outcome == Outcome::send_failed) {
    abandon_redirection();
  }
  const Error error = describe_outcome(received, channel_.options_.retries + 1);
  finish(failure(error.code, error.message));
}

void Exchange::handle_reply(Bytes reply) {
  const View<MadHeader> asked(small_);
  const View<MadHeader> header(reply);
  const MadStatus status = status_of(reply);
  const auto has = [&](MadStatus bit) { return (raw(status) & raw(bit)) != 0; };
  const ChannelOptions& options = channel_.options_;
  if (has(MadStatus::busy) && busy_answers_++ < options.busy_retries) return handle_busy();
  if (has(MadStatus::redirect) && !has(MadStatus::busy) &&
      !is_subnet_class(asked[MadHeader::mgmt_class])) {
    return handle_redirect(reply);
  }
  if (status != MadStatus::ok) {
    const Error error = describe_status(asked[MadHeader::mgmt_class], status);
    Failure refusal = failure(error.code, error.message);
    refusal.value().mad_status = raw(status);
    return finish(std::move(refusal));
  }
  if (!is_expected_attribute(asked, header) ||
      header[MadHeader::base_version] != asked[MadHeader::base_version]) {
    return finish(failure(
        std::errc::bad_message,
        fmt::format("the reply holds attribute {:#06x} in base version {:#x}",
                    header[MadHeader::attribute_id], raw(header[MadHeader::base_version]))));
  }
  const std::size_t offset = data_offset(asked);
  if (reply.size() < offset + min_reply_bytes_) {
    return finish(
        failure(std::errc::bad_message, fmt::format("the reply has {} bytes instead of {}",
                                                    reply.size(), offset + min_reply_bytes_)));
  }
  finish(Reply{reply, reply.subspan(offset)});
}

void Exchange::handle_busy() {
  state_ = State::paused;
  set_busy(goes_to_peer_);
  const int doublings = static_cast<int>(std::min(busy_answers_ - 1, 16U));
  const Duration first = channel_.options_.busy_pause;
  detour_ =
      pause_and_retry(std::min(first * (1 << doublings), std::max(first, longest_busy_pause)));
  detour_.start();
}

Task<> Exchange::pause_and_retry(Duration pause) {
  co_await channel_.requester_.sleep_for(pause);
  transmit();
}

void Exchange::handle_redirect(Bytes reply) {
  if (redirects_++ == channel_.options_.max_redirects) {
    abandon_redirection();
    return finish(failure(std::errc::too_many_symbolic_link_levels,
                          fmt::format("redirected again after {} redirections", redirects_ - 1)));
  }
  state_ = State::paused;
  detour_ = redirect_and_retry(Buffer(reply.begin(), reply.end()));
  detour_.start();
}

Task<> Exchange::redirect_and_retry(Buffer reply) {
  const auto target = co_await redirected_address(channel_.requester_, read_redirect(reply));
  if (!target) {
    finish(failure(target.error().code, target.error().message));
    co_return;
  }
  address_ = *target;
  if (goes_to_peer_) channel_.redirect_peer(*target);
  transmit();
}

bool Exchange::is_overdue(TimePoint now) {
  first_watched_at_ = std::min(first_watched_at_, now);
  return now - first_watched_at_ >= patience_;
}

void Exchange::give_up() {
  channel_.requester_.untrack(*this);
  channel_.requester_.port().cancel(agent_, View<MadHeader>(small_)[MadHeader::mgmt_class], tid_);
  abandon_redirection();
  finish(failure(std::errc::timed_out, "the port reported neither a reply nor a failure"));
}

void Exchange::abandon_redirection() {
  if (goes_to_peer_ && channel_.peer_ == address_) channel_.peer_ = channel_.default_peer_;
}

void Exchange::set_busy(bool is_busy) {
  if (is_busy == is_busy_) return;
  is_busy_ = is_busy;
  is_busy ? ++channel_.busy_ : --channel_.busy_;
}

void Exchange::leave_channel() {
  set_busy(false);
  --channel_.outstanding_;
  channel_.admit_soon();
}

void Exchange::finish(Result<Reply> result) {
  result_ = std::move(result);
  state_ = State::done;
  // The awaiter goes before the queue: it may have a new address for the peer, or cancel the rest.
  channel_.requester_.scheduler().post(*this);
  leave_channel();
}

}  // namespace madloom
