#pragma once

#include <optional>
#include <string_view>

#include "madloom/base/result.hpp"
#include "madloom/wire/layout.hpp"

namespace madloom {

/// A GID written as an IPv6 address.
Result<Gid> parse_gid(std::string_view text);

/// Stores "Field=value", or "Field[index]=value", in an attribute. Names take any letter case.
/// Gives the ComponentMask bits of what was set, which are zero for a field that has none.
Result<std::uint64_t> assign_field(const Schema& schema, MutableBytes attribute,
                                   std::string_view assignment);

}  // namespace madloom
