#include <span>

#include "madloom/client/sa_client.hpp"

namespace madloom {
namespace {

using Multi = MultiPathRecord;
using Paths = std::vector<PathRecord>;

/// OpenSM reads no more GIDs than these from one request.
constexpr std::size_t max_gids_per_batch = 11;
/// A reply without NumbPath ends here too.
constexpr std::size_t max_paths_per_batch = Multi::numb_path.range.max();

struct Batch {
  std::span<const Gid> sources;
  std::span<const Gid> destinations;

  std::size_t gid_count() const { return sources.size() + destinations.size(); }

  void push_halves(std::vector<Batch>& stack) const {
    const auto side =
        sources.size() >= destinations.size() ? &Batch::sources : &Batch::destinations;
    const std::span<const Gid> gids = this->*side;
    stack.emplace_back(*this).*side = gids.subspan(gids.size() / 2);
    stack.emplace_back(*this).*side = gids.first(gids.size() / 2);
  }
};

Task<Result<Paths>> get_multi(SaClient& sa, Query<Multi> query, Batch batch) {
  query.where(Multi::sgid_count, static_cast<std::uint32_t>(batch.sources.size()))
      .where(Multi::dgid_count, static_cast<std::uint32_t>(batch.destinations.size()));
  Buffer record(query.record.bytes.begin(), query.record.bytes.end());
  for (const Gid& gid : batch.sources)
    record.insert(record.end(), gid.bytes.begin(), gid.bytes.end());
  for (const Gid& gid : batch.destinations) {
    record.insert(record.end(), gid.bytes.begin(), gid.bytes.end());
  }
  Paths found;
  auto asking = sa.ask(
      {Method::get_multi, &schema_for<Multi>, record, query.component_mask, query.unselectable},
      [&found](Bytes bytes) { found.push_back(PathRecord::from(bytes)); });
  const auto asked = co_await asking;
  if (!asked) co_return fail(asked.error());
  co_return found;
}

/// The first `limit` paths, from batches that no SA cuts short.
Task<Result<Paths>> get_in_batches(SaClient& sa, Query<Multi> query, Batch whole,
                                   std::size_t limit) {
  Paths found;
  for (std::vector<Batch> stack(1, whole); !stack.empty() && found.size() < limit;) {
    const Batch batch = stack.back();
    stack.pop_back();
    if (batch.gid_count() > max_gids_per_batch) {
      batch.push_halves(stack);
      continue;
    }
    const auto part = co_await get_multi(sa, query, batch);
    if (!part) co_return fail(part.error());
    if (part->size() != max_paths_per_batch || part->size() >= limit) {
      found.insert(found.end(), part->begin(), part->end());
    } else if (batch.gid_count() > 2) {
      batch.push_halves(stack);
    } else {
      co_return fail(std::errc::result_out_of_range,
                     "GetMulti gives at most {} paths from {} to {}: give NumbPath, or ask for "
                     "a table of PathRecords",
                     max_paths_per_batch, to_string(batch.sources[0]),
                     to_string(batch.destinations[0]));
    }
  }
  found.resize(std::min(found.size(), limit));
  co_return found;
}

}  // namespace

Result<void> check_multi_path_query(const Query<Multi>& query, std::size_t source_count,
                                    std::size_t destination_count) {
  if ((query.component_mask &
       (Multi::sgid_count.component_mask | Multi::dgid_count.component_mask)) != 0) {
    return fail(std::errc::invalid_argument, "SGIDCount and DGIDCount follow from the GIDs");
  }
  for (const std::size_t count : {source_count, destination_count}) {
    if (count == 0 || count > Multi::sgid_count.range.max()) {
      return fail(std::errc::invalid_argument,
                  "GetMulti takes 1 to 255 sources, and 1 to 255 destinations");
    }
  }
  return {};
}

Task<Result<Paths>> SaClient::paths(std::vector<Gid> sources, std::vector<Gid> destinations,
                                    Query<Multi> query) {
  const auto checked = check_multi_path_query(query, sources.size(), destinations.size());
  if (!checked) co_return fail(checked.error());
  const Batch whole{sources, destinations};
  std::size_t limit = SIZE_MAX;
  if ((query.component_mask & Multi::numb_path.component_mask) != 0) {
    // Which paths to give is the SA's choice, unless there may be too many GIDs for it.
    limit = query.record[Multi::numb_path];
    auto chosen = co_await get_multi(*this, query, whole);
    const bool falls_short = chosen ? chosen->size() < limit
                                    : chosen.error().mad_status == raw(sa_status::invalid_request);
    if (!falls_short || whole.gid_count() <= max_gids_per_batch) co_return chosen;
  }
  co_return co_await get_in_batches(*this, query, whole, limit);
}

}  // namespace madloom
