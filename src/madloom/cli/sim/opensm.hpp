#pragma once

#include <functional>
#include <memory>
#include <string>

#include <sys/types.h>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/base/result.hpp"
#include "madloom/hardware/node.hpp"
#include "madloom/server/event_loop.hpp"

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

  static Result<std::unique_ptr<OpenSm>> start(EventLoop& loop, const Options& options,
                                               std::function<void()> subnet_is_up);

  pid_t process() const { return process_; }
  /// The end of its log, for when it has failed.
  std::string last_words();

 private:
  OpenSm() = default;
  bool read_log();

  pid_t process_ = 0;
  FileDescriptor output_;
  FileDescriptor log_copy_;
  std::string tail_;
  std::function<void()> subnet_is_up_;
  EventLoop::Watch watch_;
};

}  // namespace madloom::cli
