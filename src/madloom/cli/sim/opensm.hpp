#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include <sys/types.h>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/base/result.hpp"
#include "madloom/hardware/node.hpp"
#include "madloom/server/event_loop.hpp"
#include "madloom/server/log_outlet.hpp"

namespace madloom::cli {

/// A stock OpenSM that runs on a served fabric, and whose log is watched for the subnet coming up.
class OpenSm {
 public:
  struct Options {
    std::string socket;
    std::string state_folder;
    const hardware::Port* port = nullptr;
    std::string arguments;  ///< The user's, with blanks between them.
  };

  /// At most one of these is called, once.
  struct Outcomes {
    std::function<void()> subnet_is_up;
    std::function<void(const std::string& last_words)> keeps_failing;
  };

  static Result<std::unique_ptr<OpenSm>> start(EventLoop& loop, const Options& options,
                                               Outcomes outcomes);

  pid_t process() const { return process_; }
  const std::string& log_path() const { return log_path_; }
  /// The end of its log, for when it has failed.
  std::string last_words();

 private:
  OpenSm() = default;
  bool read_log();
  std::string tail() const;
  void handle_line(const std::string& line);

  pid_t process_ = 0;
  FileDescriptor output_;
  std::string log_path_;
  FileDescriptor log_copy_;
  LogOutlet log_outlet_{-1};
  std::deque<std::string> last_lines_;
  std::string partial_line_;
  unsigned failed_sweeps_ = 0;
  Outcomes outcomes_;
  EventLoop::Watch watch_;
};

}  // namespace madloom::cli
