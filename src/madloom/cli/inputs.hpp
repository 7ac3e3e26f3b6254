#pragma once

#include "madloom/base/time.hpp"
#include "madloom/cli/command.hpp"
#include "madloom/topology/name_map.hpp"

// The files and times that the operator tools take.
namespace madloom::cli {

/// Declares --node-name-map, which reads its file at once.
void add_name_map_option(Command& command, NameMap& names);

/// Takes a time such as "10", "0.5s", "500ms" or "5m". A bare number means seconds.
Command::Parser time_parser(Duration& value);

/// Shows the reader's warnings, and applies the names.
Result<Topology> load_saved(const std::string& source, const NameMap& names);

}  // namespace madloom::cli
