#pragma once

#include <memory>
#include <mutex>

#include "madloom/base/no_cancellation.hpp"
#include "madloom/ipc/remote_port.hpp"

namespace madloom::dropin {

/// A port that any of the program's threads may use. No lock is held while one of them waits.
struct OpenPort {
  std::unique_ptr<RemotePort> remote;
  std::mutex send_mutex;  ///< For registration too.
  std::mutex receive_mutex;
};

/// Holds one of a port's locks. The thread cannot be cancelled meanwhile, since that could lose a
/// record, a ring of the doorbell or the reply to a control request.
class PortLock {
 public:
  explicit PortLock(std::mutex& mutex) : lock_(mutex) {}

 private:
  NoCancellation whole_step_;
  std::lock_guard<std::mutex> lock_;
};

/// The port stays open while the pointer is held, as a descriptor does during a system call.
std::shared_ptr<OpenPort> find_port(int portid);

}  // namespace madloom::dropin
