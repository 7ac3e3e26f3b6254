#include "madloom/client/mad_server.hpp"

#include <algorithm>

#include "madloom/base/large_buffer.hpp"
#include "madloom/client/describe.hpp"

namespace madloom {
namespace {

Method response_to(Method method) {
  if (method == Method::set) return Method::get_response;
  if (method == Method::trap) return Method::trap_repress;
  if (method == Method::get_trace_table) return Method::get_table_response;
  return Method{static_cast<std::uint8_t>(raw(method) | response_bit)};
}

/// The ACKs for a reply carry its method without the R bit, and reach only that method's owner.
MethodMask with_ack_methods(MethodMask methods) {
  for (const Method method : {Method::set, Method::get_trace_table}) {
    if (!methods.contains(method)) continue;
    const MethodMask ack{
        Method{static_cast<std::uint8_t>(raw(response_to(method)) ^ response_bit)}};
    methods.words[0] |= ack.words[0];
  }
  return methods;
}

}  // namespace

Incoming::Incoming(MadServer& server, const Received& received)
    : server_(&server), sender_(received.address), message_(received.bytes) {
  std::copy_n(message_.begin(), std::min(message_.size(), header_.size()), header_.begin());
}

Result<void> Incoming::reply(Bytes data, Framing framing) const {
  std::ranges::copy(data, start_reply(MadStatus::ok, data.size(), framing).begin());
  return send_reply();
}

Result<void> Incoming::refuse(MadStatus status, Bytes data) const {
  std::ranges::copy(data, start_reply(status, data.size(), Framing::automatic).begin());
  return send_reply();
}

Result<void> Incoming::reply_table(const Schema& schema, Bytes records) const {
  if (header()[MadHeader::mgmt_class] != MgmtClass::subnet_administration) {
    return fail(std::errc::invalid_argument, "only an SA replies with a table");
  }
  const std::size_t count = records.size() / schema.size_bytes;
  const std::size_t stride = table_stride_bytes(schema.size_bytes);
  if (count * stride > max_message_bytes - SaHeader::size_bytes) {
    return refuse(sa_status::no_resources);
  }
  const MutableBytes table = start_reply(MadStatus::ok, count * stride, Framing::rmpp);
  for (std::size_t index = 0; index < count; ++index) {
    std::copy_n(&records[index * schema.size_bytes], schema.size_bytes, &table[index * stride]);
  }
  Editor<MadHeader>(server_->reply_).set(MadHeader::attribute_id, schema.id);
  Editor<SaHeader>(server_->reply_)
      .set(SaHeader::attribute_offset, static_cast<std::uint32_t>(stride / 8));
  return send_reply();
}

MutableBytes Incoming::start_reply(MadStatus status, std::size_t data_bytes,
                                   Framing framing) const {
  const Frame frame = frame_for(header(), data_bytes, framing);
  Buffer& reply = server_->reply_;
  reserve_large(reply, frame.size_bytes);
  reply.assign(frame.size_bytes, 0);
  std::copy_n(header_.begin(), frame.data_offset, reply.begin());
  Editor<MadHeader>(reply)
      .set(MadHeader::method, response_to(method()))
      .set(MadHeader::status, status);
  write_framing(reply, frame);
  if (header()[MadHeader::mgmt_class] == MgmtClass::subnet_administration) {
    // The requester's SM_Key is a secret, and is not sent back.
    Editor<SaHeader>(reply)
        .set(SaHeader::sm_key, 0)
        .set(SaHeader::attribute_offset,
             static_cast<std::uint32_t>(table_stride_bytes(data_bytes) / 8));
  }
  return MutableBytes(reply).subspan(frame.data_offset, data_bytes);
}

Result<void> Incoming::send_reply() const {
  Buffer& reply = server_->reply_;
  const SendOptions options = is_rmpp_active(reply) ? server_->options_.transfer : SendOptions{};
  auto sent = server_->requester_.port().send(server_->agent_, sender_, reply, options);
  recycle(reply);
  return sent;
}

Result<std::unique_ptr<MadServer>> MadServer::start(Requester& requester,
                                                    const MadServerOptions& options,
                                                    Handler handler) {
  const Service& service = options.service;
  if (service.mgmt_class == MgmtClass::subnet_directed) {
    return fail(std::errc::not_supported,
                "a MadServer does not take directed SMPs: register an agent on the port");
  }
  const bool has_rmpp = is_rmpp_class(service.mgmt_class);
  const AgentSpec spec{.mgmt_class = service.mgmt_class,
                       .class_version = service.class_version,
                       .rmpp = has_rmpp ? RmppMode::stack : RmppMode::none,
                       .oui = service.oui,
                       .methods = has_rmpp ? with_ack_methods(options.methods) : options.methods};
  const auto agent = requester.port().register_agent(spec);
  if (!agent) return fail(agent.error());
  return std::unique_ptr<MadServer>(new MadServer(requester, *agent, options, std::move(handler)));
}

MadServer::MadServer(Requester& requester, AgentId agent, const MadServerOptions& options,
                     Handler handler)
    : requester_(requester), agent_(agent), options_(options), handler_(std::move(handler)) {
  requester_.listen(agent_, [this](const Received& received) { handle(received); });
}

MadServer::~MadServer() {
  requester_.listen(agent_, nullptr);
  // It fails only if the port is gone, and then so is the agent.
  static_cast<void>(requester_.port().unregister_agent(agent_));
}

void MadServer::handle(const Received& received) {
  if (received.outcome != Outcome::success) {
    const Error error = describe_outcome(received, options_.transfer.retries + 1);
    return count_failure({error.code, fmt::format("the reply to {}: {}",
                                                  to_string(received.address), error.message)});
  }
  const View<MadHeader> header(received.bytes);
  // What an earlier agent of the same number received may still be queued.
  if (header[MadHeader::mgmt_class] != options_.service.mgmt_class) return;
  if (received.bytes.size() < data_offset(header)) {
    return count_failure({std::errc::bad_message, "a request was shorter than its header"});
  }
  ++stats_.requests;
  const Incoming request(*this, received);
  auto handled = options_.methods.contains(request.method())
                     ? handler_(request)
                     : request.refuse(MadStatus::unsupported_method);
  if (!handled) count_failure(std::move(handled.error()));
}

void MadServer::count_failure(Error error) {
  ++stats_.failures;
  stats_.last_failure = std::move(error);
}

}  // namespace madloom
