#pragma once

#include <optional>
#include <string_view>

#include "madloom/topology/topology.hpp"

namespace madloom {

// What a line of a text topology is meant to be, told from how it starts.

/// The type of node that the line starts a record of, if it does.
std::optional<NodeType> type_of_node_line(std::string_view line);

/// The type of node that a key such as "caguid" is about.
std::optional<NodeType> type_of_guid_setting(std::string_view key);

/// Tells "[1] ..." from the shell's "[root@host ~]#", "[12:00:01]", "[1]+ Done" and "[1] 4242".
bool is_port_line(std::string_view line);

/// A line of ibnetdiscover's -g that only stands between records.
bool is_group_heading(std::string_view line);

/// Whether a line that fits no rule is a damaged part of a topology.
bool resembles_topology(std::string_view line);

/// Whether a node's or a port's line would say more with `rest` on its end, which is then no stray
/// line but the part that was wrapped.
bool is_wrapped_part_of(std::string_view line, std::string_view rest);

}  // namespace madloom
