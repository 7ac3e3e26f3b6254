#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "madloom/cli/sim/attachment.hpp"
#include "madloom/cli/sim/fabric_settings.hpp"
#include "madloom/cli/sim/locations.hpp"
#include "madloom/cli/sim/opensm.hpp"
#include "madloom/cli/sim/processes.hpp"
#include "madloom/control/script.hpp"
#include "madloom/manager/builtin_sm.hpp"
#include "madloom/server/log_outlet.hpp"
#include "madloom/server/server.hpp"

namespace madloom::cli {

/// The process behind `sim run` and `sim serve`: a served fabric, its SM, and their children.
class Simulator {
 public:
  struct Options {
    FabricSettings fabric;
    std::string socket;  ///< Empty for one that nobody else knows.
    std::optional<gid_t> group;
    /// With a command, the fabric lasts as long as that does. Without, until a signal or `Quit`.
    AttachOptions attach;
  };

  /// Runs to the end and gives the exit status. `on_ready` runs once the fabric is usable.
  static int run(const Options& options, const std::function<void(Simulator&)>& on_ready = {});

  EventLoop& loop() { return loop_; }
  control::Interpreter& interpreter() { return interpreter_; }
  /// Null without `--sm opensm`.
  const OpenSm* opensm() const { return opensm_.get(); }
  /// Destroys the object before the fabric and the loop go.
  void keep(std::shared_ptr<void> object) { kept_.push_back(std::move(object)); }

 private:
  Simulator(const Options& options, Topology topology, TemporaryFolder folder,
            FileDescriptor signals);

  int serve(const std::function<void(Simulator&)>& on_ready);
  Result<void> start_server(PortRef home);
  Result<void> start_builtin_sm(PortRef home);
  Result<void> start_sm(PortRef home, const std::function<void()>& on_ready);
  void start_command();
  void show_script_result(const Result<control::Output>& result);
  /// As `report`, for while clients are waiting.
  void tell(std::string_view message);
  void handle_signals();
  void handle_exit(ChildExit ended);
  void finish(int status);

  const Options& options_;
  LogOutlet standard_error_{STDERR_FILENO};
  TemporaryFolder folder_;
  std::string socket_;
  FileDescriptor signals_;
  EventLoop loop_;
  Fabric fabric_;
  control::Interpreter interpreter_{fabric_};
  std::unique_ptr<BuiltinSm> builtin_sm_;
  control::Script script_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<OpenSm> opensm_;
  EventLoop::Watch signal_watch_;
  std::vector<std::shared_ptr<void>> kept_;
  pid_t command_ = 0;
  bool is_ready_ = false;
  std::optional<int> status_;
};

}  // namespace madloom::cli
