#pragma once

#include <span>
#include <string_view>

#include "madloom/topology/finding.hpp"

namespace madloom::cli {

/// Names each finding on stderr, and returns the exit status that they call for.
int warn_of(std::span<const Finding> findings);

/// Prints findings as a command's data, or for text `all_clear` on stderr if there are none.
int print_findings(std::span<const Finding> findings, std::string_view format,
                   std::string_view all_clear);

}  // namespace madloom::cli
