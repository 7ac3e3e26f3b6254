#pragma once

#include <memory>
#include <mutex>

#include "madloom/ipc/remote_port.hpp"

namespace madloom::dropin {

/// A port that any of the program's threads may use. No lock is held while one of them waits.
struct OpenPort {
  std::unique_ptr<RemotePort> remote;
  std::mutex send_mutex;  ///< For registration too.
  std::mutex receive_mutex;
};

/// The port stays open while the pointer is held, as a descriptor does during a system call.
std::shared_ptr<OpenPort> find_port(int portid);

}  // namespace madloom::dropin
