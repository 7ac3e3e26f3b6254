#pragma once

#include <string>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/port/adapter.hpp"

namespace madloom {

/// The adapters that libibumad shows, in order of name.
Result<std::vector<Adapter>> umad_adapters();

Result<PortStatus> umad_port_status(const std::string& adapter_name, unsigned number);

}  // namespace madloom
