#pragma once

#include <functional>
#include <vector>

#include "madloom/async/task_group.hpp"
#include "madloom/client/channel.hpp"
#include "madloom/client/sa_table.hpp"
#include "madloom/wire/query.hpp"
#include "madloom/wire/sa_records.hpp"

namespace madloom {

/// What an SA says about itself in its ClassPortInfo.
struct SaCapabilities {
  std::uint32_t mask = 0;
  std::uint32_t mask2 = 0;
  Duration response_time{};
};

/// A query whose record type is chosen at run time. Its views must outlive the request.
struct SaRequest {
  Method method = Method::get_table;
  const Schema* schema = nullptr;
  Bytes record;
  std::uint64_t component_mask = 0;
  std::string_view unselectable;  ///< See `Query`.

  /// What the reply holds: paths for GetMulti, hops for GetTraceTable, and otherwise `schema`.
  const Schema& reply_schema() const;
};

/// Queries the subnet administrator, and follows it when it moves. It must outlive its tasks.
///
/// The first query to each SM also starts the ClassPortInfo probe, and does not wait for it.
class SaClient {
 public:
  /// A large table takes an SA a while, and a stalled transfer resumes only after two seconds.
  static constexpr ChannelOptions default_options{
      .window = 8, .timeout = std::chrono::milliseconds(2500), .retries = 3};

  explicit SaClient(Requester& requester, const ChannelOptions& options = default_options)
      : channel_(requester, options), probes_(requester) {}

  /// Every record that matches.
  template <class Record>
  Task<Result<std::vector<Record>>> table(Query<Record> query = {}) {
    return records<Record>(Method::get_table, query);
  }

  /// The one record that matches. None is `std::errc::no_message`.
  template <class Record>
  Task<Result<Record>> get(Query<Record> query = {}) {
    return record(Method::get, query);
  }

  template <class Record>
  Task<Result<Record>> set(Query<Record> query) {
    return record(Method::set, query);
  }

  /// The SA's Delete.
  template <class Record>
  Task<Result<Record>> remove(Query<Record> query) {
    return record(Method::remove, query);
  }

  /// GetMulti: every path between two sets of up to 255 ports, or with NumbPath that many in all.
  /// An SA cuts a large request short without a word, so this may take several.
  Task<Result<std::vector<PathRecord>>> paths(std::vector<Gid> sources,
                                              std::vector<Gid> destinations,
                                              Query<MultiPathRecord> query = {});

  /// GetTraceTable: the nodes along a path.
  Task<Result<std::vector<TraceRecord>>> trace(Query<PathRecord> path) {
    return records<TraceRecord>(Method::get_trace_table, path);
  }

  /// Asks for the ClassPortInfo, Omni-Path's on such a port, and follows its redirection.
  Task<Result<SaCapabilities>> probe();

  /// Any query. `take` gets each record of the reply, and none if the reply is malformed.
  Task<Result<void>> ask(SaRequest request, std::function<void(Bytes)> take);

  /// Sends a request once, and neither waits nor expects a reply: for a destructor.
  Result<void> send_and_forget(const SaRequest& request);

  /// The SM_Key of the requests that start from now on. With it, the SA trusts the client.
  void set_sm_key(std::uint64_t sm_key) { sm_key_ = sm_key; }

  Channel& channel() { return channel_; }

 private:
  template <class Record>
  static SaRequest request_of(Method method, const Query<Record>& query) {
    return {method, &schema_for<Record>, query.record.bytes, query.component_mask,
            query.unselectable};
  }

  template <class Answer, class Record>
  Task<Result<std::vector<Answer>>> records(Method method, Query<Record> query) {
    std::vector<Answer> found;
    auto asking = ask(request_of(method, query),
                      [&found](Bytes bytes) { found.push_back(Answer::from(bytes)); });
    auto asked = co_await asking;
    if (!asked) co_return fail(std::move(asked.error()));
    co_return found;
  }

  template <class Record>
  Task<Result<Record>> record(Method method, Query<Record> query) {
    Record found;
    auto asking =
        ask(request_of(method, query), [&found](Bytes bytes) { found = Record::from(bytes); });
    auto asked = co_await asking;
    if (!asked) co_return fail(std::move(asked.error()));
    co_return found;
  }

  Result<void> follow_sm();
  Exchange prepare(const SaRequest& query);
  bool should_try_elsewhere(const Error& error, const Address& tried);

  Channel channel_;
  std::uint64_t sm_key_ = 0;
  std::optional<Address> sm_address_;  // The channel's peer before any redirection.
  TaskGroup probes_;
};

/// Whether `SaClient::paths` takes these.
Result<void> check_multi_path_query(const Query<MultiPathRecord>& query, std::size_t source_count,
                                    std::size_t destination_count);

}  // namespace madloom
