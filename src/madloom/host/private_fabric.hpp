#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "madloom/client/client.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

/// These mean what the options of `madloom sim run` do.
struct PrivateFabricOptions {
  /// The default host, on which the SM runs. Empty for the topology's own.
  std::string host;
  /// Without the built-in SM and SA, links are in Init and only directed routes work.
  bool has_sm = true;
  bool realistic_timing = false;
  bool fast_timeouts = false;
  std::uint64_t seed = 1;
  /// With `omni_path`, ports also carry MADs of base version 0x80, for your servers to answer.
  LinkLayer link_layer = LinkLayer::infiniband;
};

/// A virtual fabric inside this process, for unit tests. Its time is virtual: waiting on one of its
/// ports moves the clock, so a timeout takes no real time. It belongs to one thread, and must
/// outlive its ports, and the servers and tasks of its resident clients.
class PrivateFabric {
 public:
  /// `source` is a file, "-", or a generator such as "fat-tree:8". On return, the SM has configured
  /// the fabric and the topology's `do` lines have run.
  static Result<std::unique_ptr<PrivateFabric>> start(std::string_view source,
                                                      const PrivateFabricOptions& options = {});
  static Result<std::unique_ptr<PrivateFabric>> start(Topology topology,
                                                      const PrivateFabricOptions& options = {});
  PrivateFabric(const PrivateFabric&) = delete;
  PrivateFabric& operator=(const PrivateFabric&) = delete;
  ~PrivateFabric();

  /// A port of `NODE` or `NODE[PORT]`, or else of the default host. Any number may be open.
  Result<std::unique_ptr<MadPort>> open_port(std::string_view node = {});

  /// A new client on that port, which the fabric owns and drives. Its servers, and its tasks in a
  /// `TaskGroup`, run whenever another port waits, so one thread can hold both ends of a test. Do
  /// not call its `run` or `step`.
  Result<Client*> add_resident_client(std::string_view node = {});

  /// Runs one command of `madloom sim ctl`, and gives its output. `Wait` moves the clock.
  Result<std::string> control(std::string_view line);

  /// What the topology's reader and the SM had to settle by themselves.
  const std::vector<std::string>& warnings() const;
  /// The `do` line that failed, if one did after a `Wait`.
  const std::optional<Error>& script_error() const;

 private:
  struct State;

  explicit PrivateFabric(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace madloom
