#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "madloom/control/script.hpp"
#include "madloom/fabric/local_port.hpp"
#include "madloom/manager/builtin_sm.hpp"

namespace madloom {

struct ManagedFabricOptions {
  FabricOptions fabric;
  /// The default host, on which the SM runs. Empty for the topology's own.
  std::string host;
  std::string_view host_label = "the default host";  ///< What an error calls that setting.
  bool has_sm = true;
};

/// A fabric in this process, in virtual time, that the built-in subnet manager has configured and
/// whose topology's `do` lines have run. It must outlive the ports that are open on it.
/// `PrivateFabric` is its public face.
class ManagedFabric {
 public:
  /// `source` is a file, "-", or a generator such as "fat-tree:8".
  static Result<std::unique_ptr<ManagedFabric>> start(std::string_view source,
                                                      const ManagedFabricOptions& options = {});
  static Result<std::unique_ptr<ManagedFabric>> start(Topology topology,
                                                      const ManagedFabricOptions& options = {});

  /// A port of `NODE` or `NODE[PORT]`, or else of the default host.
  Result<PortRef> find_port(std::string_view node);
  Result<std::unique_ptr<LocalPort>> open_port(std::string_view node = {});
  /// Runs one command of `madloom sim ctl`, and gives its output. `Wait` moves the clock.
  Result<std::string> control(std::string_view line);

  /// What the reader and the SM had to settle by themselves. Show these to the user.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// The `do` line that failed, if one did after a `Wait`.
  const std::optional<Error>& script_error() const { return script_error_; }

  Fabric& fabric() { return fabric_; }
  PortRef default_host() const { return default_host_; }

 private:
  ManagedFabric(Topology topology, const FabricOptions& options);
  Result<void> bring_up(const ManagedFabricOptions& options);

  Fabric fabric_;
  control::Interpreter interpreter_{fabric_};
  std::unique_ptr<BuiltinSm> sm_;
  std::optional<Error> script_error_;
  control::Script script_;
  PortRef default_host_;
  std::vector<std::string> warnings_;
};

}  // namespace madloom
