#include "madloom/server/session.hpp"

#include <algorithm>
#include <array>

#include "madloom/ipc/host_description.hpp"
#include "madloom/server/sysfs.hpp"

namespace madloom {
namespace {

using ipc::Operation;
using ipc::Reply;
using Header = ipc::RequestHeader;

Failure bad_request(std::string_view why) { return fail(std::errc::protocol_error, "{}", why); }

}  // namespace

Session::Session(Services& services, FileDescriptor socket, ServedPort::Hooks hooks)
    : services_(services),
      socket_(std::move(socket)),
      hooks_(std::move(hooks)),
      watch_(services.loop.watch(socket_.get(), [this] { handle_request(); })) {
  socklen_t size = sizeof peer_;
  ::getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer_, &size);
}

void Session::handle_request() {
  const auto request = ipc::receive_request(socket_);
  if (!request && request.error().code == std::errc::resource_unavailable_try_again) return;
  services_.fabric.catch_up(Clock::now());
  // Unread replies hold descriptors, of which Linux allows a user only so many in transit.
  if (request && !ipc::has_unread_messages(socket_.get()) &&
      ipc::send_reply(socket_, answer(*request)))
    return;
  const auto client_gone = hooks_.client_gone;
  client_gone();
}

Result<Reply> Session::answer(const ipc::Request& request) {
  if (request.header[Header::version] != ipc::protocol_version) {
    return bad_request("the fabric is served by another version of madloom");
  }
  const Operation operation = request.header[Header::operation];
  if (operation <= Operation::open_port) return answer_about_host(request);
  if (operation != Operation::command) return answer_about_port(request.header);

  auto output = services_.interpreter.execute(request.text);
  if (!output) return fail(output.error());
  const auto pause = std::chrono::ceil<std::chrono::milliseconds>(output->pause);
  return Reply{static_cast<std::uint32_t>(pause.count()), std::move(output->text)};
}

Result<Reply> Session::answer_about_host(const ipc::Request& request) {
  const auto adapters = find_host(services_.fabric, request.text, services_.default_host);
  if (!adapters) return fail(adapters.error());
  for (const HostAdapter& adapter : *adapters)
    services_.issm_files.refresh(*adapter.default_port->node);

  const Operation operation = request.header[Header::operation];
  if (operation == Operation::describe_host) return describe_host(*adapters);
  if (operation == Operation::describe_sysfs)
    return Reply{.body = describe_sysfs(services_.fabric, *adapters)};
  if (operation == Operation::opensm_folder) {
    // One for each host, so that a restarted OpenSM finds its cache and a standby has its own.
    const Guid guid = adapters->front().default_port->guid();
    return Reply{
        .body = fmt::format("{}/opensm-{:x}-{}", services_.state_folder, raw(guid), peer_.uid)};
  }

  const unsigned index = request.header[Header::adapter];
  const unsigned number = request.header[Header::port];
  if (index >= adapters->size()) return bad_request("the host has no such adapter");
  const hardware::Node& node = *(*adapters)[index].default_port->node;
  if (!node.has_port(number) || !node.port(number).is_end_port())
    return bad_request("the adapter has no such port");
  if (operation == Operation::open_port) return open_port(node.port(number));
  if (operation != Operation::issm_path) return bad_request("unknown operation");

  auto path = services_.issm_files.path_for(node.port(number));
  if (!path) return fail(path.error());

  return Reply{.body = std::move(*path)};
}

Result<Reply> Session::answer_about_port(const Header& header) {
  if (!port_) return bad_request("no port is open");
  port_->drain();
  Endpoint& endpoint = port_->endpoint();
  const AgentId agent = header[Header::agent];
  switch (header[Header::operation]) {
    case Operation::register_agent:
      return register_agent(ipc::agent_spec_of(header));
    case Operation::unregister_agent:
      return endpoint.unregister_agent(agent).and_then([] { return Result<Reply>(); });
    case Operation::cancel:
      endpoint.cancel(agent, header[Header::mgmt_class], header[Header::tid_low]);
      return Reply{};
    case Operation::is_pending:
      return Reply{endpoint.is_pending(agent, header[Header::mgmt_class], header[Header::tid_low])
                       ? 1U
                       : 0U};
    default:
      return bad_request("unknown operation");
  }
}

Result<Reply> Session::register_agent(const AgentSpec& spec) {
  // Only an SM answers SMInfo. Asking for the issm path is no sign: osmtest and ibdiagnet do it
  // too.
  const bool is_sm = is_subnet_class(spec.mgmt_class) && spec.methods.contains(Method::get);
  if (is_sm && check_agent(spec) && services_.sm_is_starting) services_.sm_is_starting();
  const auto agent = port_->endpoint().register_agent(spec);
  if (!agent) return fail(agent.error());
  return Reply{raw(*agent)};
}

Result<Reply> Session::describe_host(std::span<const HostAdapter> adapters) {
  std::vector<Adapter> described;
  for (const HostAdapter& adapter : adapters) {
    auto& ports = described.emplace_back(describe_adapter(services_.fabric, adapter)).ports;
    std::ranges::stable_sort(ports, std::greater(), [&](const PortStatus& port) {
      return std::pair(adapter.is_port_named ? 0 : ipc::merit(port),
                       port.number == adapter.default_port->number);
    });
  }
  return Reply{.body = ipc::encode_adapters(described)};
}

Result<Reply> Session::open_port(const hardware::Port& port) {
  if (port_) return bad_request("a port is already open");
  auto memory = ipc::create_shared_port();
  auto shared = memory.and_then(ipc::map_shared_port);
  if (!shared) return fail(shared.error());
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return fail_with_errno("the fabric cannot open another port");
  }
  Reply reply;
  reply.files.push_back(std::move(*memory));
  reply.files.emplace_back(ends[0]);
  port_ = std::make_unique<ServedPort>(services_.fabric, port.ref(), services_.loop,
                                       std::move(*shared), FileDescriptor(ends[1]), hooks_);
  return reply;
}

}  // namespace madloom
