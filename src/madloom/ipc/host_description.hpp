#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/port/adapter.hpp"

// The reply to `Operation::describe_host`. Each adapter's default port comes first among its ports.
namespace madloom::ipc {

/// Higher for a better default: an active port, then one whose link is up, then one not disabled.
int merit(const PortStatus& port);

std::string encode_adapters(const std::vector<Adapter>& adapters);
Result<std::vector<Adapter>> decode_adapters(std::string_view body);

}  // namespace madloom::ipc
