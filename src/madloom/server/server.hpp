#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "madloom/ipc/spinner.hpp"
#include "madloom/server/capture.hpp"
#include "madloom/server/listener.hpp"
#include "madloom/server/session.hpp"

namespace madloom {

struct ServerOptions {
  std::string socket_path;
  std::string state_folder;  ///< An existing folder for the issm files and OpenSM's.
  std::optional<gid_t> group;
  PortRef default_host;
  std::string pcap_path;  ///< Empty for no capture.
  std::function<void()> sm_is_starting;
  std::function<void(std::string_view)> tell;  ///< Gets what `Verbose` asks for.
};

/// Serves a fabric to other processes, in real time and in one thread. It adds the commands about
/// clients to the interpreter.
class Server {
 public:
  static Result<std::unique_ptr<Server>> start(control::Interpreter& interpreter, EventLoop& loop,
                                               const ServerOptions& options);
  ~Server();

  /// Runs the fabric and the loop until `stop`, or the command `Quit`.
  Result<void> run();
  void stop() { is_stopping_ = true; }

 private:
  Server(control::Interpreter& interpreter, EventLoop& loop, const ServerOptions& options);

  void add_commands();
  std::size_t client_count() const;
  void accept(FileDescriptor socket);
  void close(unsigned number);
  void spin(TimePoint until);
  bool exchange();
  void review_ports(bool may_keep_looking);
  void close_broken_sessions();

  Fabric& fabric_;
  EventLoop& loop_;
  std::function<void(std::string_view)> tell_;
  std::optional<Capture> capture_;
  IssmFiles issm_files_;
  Session::Services services_;
  std::vector<ServedPort*> looked_at_;
  std::map<unsigned, std::unique_ptr<Session>> sessions_;
  std::vector<unsigned> dismissed_;
  unsigned last_session_ = 0;
  std::unique_ptr<Listener> listener_;
  ipc::Spinner spinner_;
  unsigned verbosity_ = 0;
  bool is_stopping_ = false;
};

}  // namespace madloom
