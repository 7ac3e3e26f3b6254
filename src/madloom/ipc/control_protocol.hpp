#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "madloom/ipc/sockets.hpp"
#include "madloom/port/adapter.hpp"
#include "madloom/port/agent.hpp"

// The requests and replies of a fabric's socket: everything but the MADs themselves.
namespace madloom::ipc {

/// Of these messages and of the shared memory. Both sides must have the same.
inline constexpr unsigned protocol_version = 1;
inline constexpr std::size_t max_request_text_bytes = 16'384;

enum class Operation : std::uint8_t {
  // The text of these names a host.
  describe_host = 1,  ///< Replies with its adapters.
  describe_sysfs,     ///< Replies with the path and content of each file, each ended by a zero.
  issm_path,          ///< Of `adapter` and `port`.
  opensm_folder,      ///< Where an OpenSM on the host keeps its files.
  open_port,          ///< Replies with the shared memory and the doorbell. At most once.
  // These concern the open port.
  register_agent,  ///< The value is the agent.
  unregister_agent,
  cancel,
  is_pending,  ///< The value is 1 or 0.
  // The text is one line of the control language. The value is the milliseconds to wait after it.
  command,
};

/// Each operation uses the fields that it needs. Its text follows.
struct RequestHeader : Layout<RequestHeader, 40> {
  static constexpr F<> version{"Version", bits(0, 16)};
  static constexpr F<Operation> operation{"Operation", bits(16, 8)};
  static constexpr F<MgmtClass> mgmt_class{"MgmtClass", bits(24, 8)};
  static constexpr F<std::uint8_t> class_version{"ClassVersion", bits(32, 8)};
  static constexpr F<RmppMode> rmpp{"RMPP", bits(40, 8)};
  static constexpr F<> adapter{"Adapter", bits(48, 8)};
  static constexpr F<> port{"Port", bits(56, 8)};
  static constexpr F<AgentId> agent{"Agent", bits(64, 32)};
  static constexpr F<> oui{"OUI", bits(96, 32)};
  static constexpr F<> qpn{"QPN", bits(128, 32)};
  static constexpr F<> tid_low{"TID", bits(160, 32)};
  static constexpr Array<std::uint64_t> methods{"Methods", bits(192, 64), 2};
  static constexpr auto fields = field_list(version, operation, mgmt_class, class_version, rmpp,
                                            adapter, port, agent, oui, qpn, tid_low, methods);
};
static_assert(fields_tile<RequestHeader>());

struct Request {
  RequestHeader header;
  std::string text;

  explicit Request(Operation operation, std::string request_text = {});
};

struct Reply {
  std::uint32_t value = 0;
  std::string body;
  std::vector<FileDescriptor> files;
};

void set_agent_spec(RequestHeader& header, const AgentSpec& spec);
AgentSpec agent_spec_of(const RequestHeader& header);

/// A client's side: sends the request and waits for its reply.
Result<Reply> call(const FileDescriptor& socket, const Request& request);

/// The server's side. Neither blocks.
Result<Request> receive_request(const FileDescriptor& socket);
Result<void> send_reply(const FileDescriptor& socket, Result<Reply> reply);

}  // namespace madloom::ipc
