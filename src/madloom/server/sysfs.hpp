#pragma once

#include <span>
#include <string>

#include "madloom/fabric/adapters.hpp"

namespace madloom {

/// What Linux would show under /sys for these adapters: each file's path and then its content, each
/// ended by a zero byte.
std::string describe_sysfs(Fabric& fabric, std::span<const HostAdapter> adapters);

}  // namespace madloom
