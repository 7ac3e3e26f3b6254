#include "madloom/client/sa_client.hpp"

#include "madloom/client/redirect.hpp"
#include "madloom/wire/class_port_info.hpp"

namespace madloom {
namespace {

bool is_answered_by_table(Method method) {
  return method == Method::get_table || method == Method::get_multi ||
         method == Method::get_trace_table;
}

template <class Info>
SaCapabilities capabilities_in(Bytes data) {
  const View<Info> info(data);
  return {info[Info::capability_mask], info[Info::capability_mask2],
          std::chrono::nanoseconds(std::int64_t{4096} << info[Info::resp_time_value])};
}

Task<> probe_in_background(SaClient& client) {
  // If it fails, queries go to the SM's own address, and report their own failures.
  static_cast<void>(co_await client.probe());
}

}  // namespace

const Schema& SaRequest::reply_schema() const {
  if (method == Method::get_multi) return schema_for<PathRecord>;
  return method == Method::get_trace_table ? schema_for<TraceRecord> : *schema;
}

Task<Result<SaCapabilities>> SaClient::probe() {
  const auto status = channel_.requester().port_status();
  const bool is_opa = status && (*status)->link_layer == LinkLayer::omni_path;
  const SaRequest request{Method::get,
                          is_opa ? &schema_for<OpaClassPortInfo> : &schema_for<ClassPortInfo>};
  if (const auto found = follow_sm(); !found) co_return fail(found.error());
  Exchange exchange = prepare(request);
  const auto reply = co_await exchange;
  if (!reply) co_return fail(reply.error());
  const SaCapabilities capabilities = is_opa ? capabilities_in<OpaClassPortInfo>(reply->data)
                                             : capabilities_in<ClassPortInfo>(reply->data);
  const Redirect redirect = read_redirect(reply->message);
  if (redirect.names_a_target()) {
    const auto target = co_await redirected_address(channel_.requester(), redirect);
    if (!target) co_return exchange.failure(target.error().code, target.error().message);
    // Unless the SA has moved since it said so.
    if (channel_.peer() == exchange.address()) channel_.redirect_peer(*target);
  }
  co_return capabilities;
}

Task<Result<void>> SaClient::ask(SaRequest request, std::function<void(Bytes)> take) {
  for (bool may_repeat = true;; may_repeat = false) {
    const std::optional<Address> sm_before = sm_address_;
    if (const auto found = follow_sm(); !found) {
      co_return fail(found.error().code, "cannot ask the SA for {}: {}", request.schema->name,
                     found.error().message);
    }
    if (sm_address_ != sm_before) {
      probes_.cancel();
      probes_.spawn(probe_in_background(*this));
    }
    Exchange exchange = prepare(request);
    const auto reply = co_await exchange;
    if (!reply) {
      if (should_try_elsewhere(reply.error(), exchange.address()) && may_repeat) continue;
      co_return fail(reply.error());
    }
    const std::size_t record_bytes = request.reply_schema().size_bytes;
    if (!is_answered_by_table(request.method)) {
      take(reply->data.first(record_bytes));
      co_return Result<void>();
    }
    const auto table = SaTable::read(reply->message, record_bytes);
    if (!table) co_return exchange.failure(table.error().code, table.error().message);
    for (std::size_t index = 0; index < table->size(); ++index) take((*table)[index]);
    co_return Result<void>();
  }
}

Result<void> SaClient::send_and_forget(const SaRequest& request) {
  if (auto found = follow_sm(); !found) return found;
  const std::optional<Address> tried = channel_.peer();
  auto sent = prepare(request).send_and_forget();
  return sent || channel_.peer() == tried ? sent : prepare(request).send_and_forget();
}

Result<void> SaClient::follow_sm() {
  const auto address = channel_.requester().sa_address();
  if (!address) return fail(address.error());
  if (sm_address_ != *address) {
    sm_address_ = *address;
    channel_.set_peer(*address);
  }
  return {};
}

Exchange SaClient::prepare(const SaRequest& query) {
  Request request = request_for(sa_service, query.method, *query.schema);
  if (is_answered_by_table(query.method)) request.min_reply_bytes = 0;
  if (query.method == Method::get_multi) request.framing = Framing::rmpp;
  const auto complete = [&](MutableBytes message) -> Result<void> {
    if (!query.unselectable.empty()) {
      return fail(std::errc::invalid_argument, "the SA cannot select by {}", query.unselectable);
    }
    const auto mask = complete_selectors(*query.schema, message.subspan(SaHeader::size_bytes),
                                         query.component_mask);
    if (!mask) return fail(mask.error());
    Editor<SaHeader>(message)
        .set(SaHeader::sm_key, sm_key_)
        .set(SaHeader::attribute_offset,
             static_cast<std::uint32_t>(table_stride_bytes(query.record.size()) / 8))
        .set(SaHeader::component_mask, *mask);
    return {};
  };
  return {channel_, request, query.record, complete};
}

bool SaClient::should_try_elsewhere(const Error& error, const Address& tried) {
  const bool was_answered = error.mad_status != 0 || error.code == std::errc::bad_message ||
                            error.code == std::errc::connection_aborted ||
                            error.code == std::errc::too_many_symbolic_link_levels;
  if (was_answered) return false;
  if (error.code == std::errc::timed_out && !channel_.requester().refresh_port_status())
    return false;
  const auto sm_now = channel_.requester().sa_address();
  return sm_now && (*sm_now != *sm_address_ || channel_.peer() != tried);
}

}  // namespace madloom
