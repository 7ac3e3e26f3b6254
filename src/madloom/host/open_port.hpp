#pragma once

#include <memory>
#include <vector>

#include "madloom/port/mad_port.hpp"
#include "madloom/port/port_choice.hpp"

namespace madloom {

// Inside `madloom sim run` and `madloom sim exec`, these reach the virtual fabric that
// MADLOOM_SOCKET names, and never a real one. Anywhere else they reach the host's real adapters.

/// Opens a port of this host. A real one takes access to /dev/infiniband/umad*.
Result<std::unique_ptr<MadPort>> open_port(const PortChoice& choice = {});

/// This host's adapters, with the present state of their ports.
Result<std::vector<Adapter>> host_adapters();

}  // namespace madloom
