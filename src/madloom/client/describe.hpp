#pragma once

#include <string>
#include <string_view>

#include "madloom/base/result.hpp"
#include "madloom/port/message.hpp"

namespace madloom {

/// "GetTable"
std::string to_string(Method method);

/// "LID 7", or "GID fe80::1"
std::string to_string(const Address& address);

/// "Get(PortInfo, 3) via 0,1,7". `to` is null for a request that has no address.
std::string describe_request(Bytes message, std::string_view attribute_name, const Address* to);

/// A reply's status that is not zero.
Error describe_status(MgmtClass mgmt_class, MadStatus status);

/// A send that failed.
Error describe_outcome(const Received& failure, unsigned tries);

}  // namespace madloom
