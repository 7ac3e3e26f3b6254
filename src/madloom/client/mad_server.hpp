#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "madloom/client/requester.hpp"
#include "madloom/client/service.hpp"

namespace madloom {

class MadServer;

/// A request that a server received, and the means to answer it. A copy can answer later, for as
/// long as the server lives, but its views last only until the handler returns.
class Incoming {
 public:
  const Address& sender() const { return sender_; }
  View<MadHeader> header() const { return View<MadHeader>(header_); }
  Method method() const { return header()[MadHeader::method]; }
  std::uint16_t attribute_id() const { return header()[MadHeader::attribute_id]; }
  std::uint32_t modifier() const { return header()[MadHeader::attribute_modifier]; }

  Bytes message() const { return message_; }
  /// What follows the header of the class.
  Bytes data() const { return message_.subspan(data_offset(header())); }

  /// Data of any size, where the class has RMPP.
  Result<void> reply(Bytes data = {}, Framing framing = Framing::automatic) const;
  /// With `MadStatus::redirect`, the data is the ClassPortInfo that says where to.
  Result<void> refuse(MadStatus status, Bytes data = {}) const;

  /// An SA's answer to GetTable or GetMulti. `records` lie end to end, without padding.
  Result<void> reply_table(const Schema& schema, Bytes records) const;
  template <class Record>
  Result<void> reply_table(const std::vector<Record>& records) const {
    static_assert(sizeof(Record) == Record::size_bytes);
    return reply_table(schema_for<Record>, {reinterpret_cast<const std::uint8_t*>(records.data()),
                                            records.size() * sizeof(Record)});
  }

 private:
  friend class MadServer;
  static constexpr std::size_t longest_header_bytes = 64;

  Incoming(MadServer& server, const Received& received);
  MutableBytes start_reply(MadStatus status, std::size_t data_bytes, Framing framing) const;
  Result<void> send_reply() const;

  MadServer* server_;
  Address sender_;
  Bytes message_;
  std::array<std::uint8_t, longest_header_bytes> header_{};
};

/// What a `MadServer` claims, and how it sends long replies.
struct MadServerOptions {
  Service service;
  MethodMask methods{Method::get};
  /// For replies that use RMPP. A timeout of zero is the stack's own wait for each ACK, 2 s; Linux
  /// fails to resend in mid-transfer with a shorter one.
  SendOptions transfer{.retries = 7};
};

/// Counted since the server started.
struct MadServerStats {
  std::uint64_t requests = 0;
  std::uint64_t failures = 0;  ///< Errors from the handler, and replies that did not arrive.
  Error last_failure;
};

/// Serves the methods of one class for as long as it lives. The handler runs inside the requester's
/// `step`, and must not destroy its own server. What it throws leaves through `step` or `run`.
class MadServer {
 public:
  using Handler = std::function<Result<void>(const Incoming&)>;

  /// Fails if another agent of the port has one of the methods.
  static Result<std::unique_ptr<MadServer>> start(Requester& requester,
                                                  const MadServerOptions& options, Handler handler);
  MadServer(const MadServer&) = delete;
  MadServer& operator=(const MadServer&) = delete;
  ~MadServer();

  const MadServerStats& stats() const { return stats_; }

 private:
  friend class Incoming;

  MadServer(Requester& requester, AgentId agent, const MadServerOptions& options, Handler handler);
  void handle(const Received& received);
  void count_failure(Error error);

  Requester& requester_;
  AgentId agent_;
  MadServerOptions options_;
  Handler handler_;
  Buffer reply_;
  MadServerStats stats_;
};

}  // namespace madloom
