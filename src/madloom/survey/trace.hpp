#pragma once

#include "madloom/survey/counter_sweep.hpp"
#include "madloom/survey/table.hpp"

namespace madloom {

/// An end port, and one of its LIDs.
struct Terminus {
  PortRef port;
  Lid lid{};
  /// Whether a port that the sweep missed might have fitted the name as well.
  bool is_inferred = false;
};

/// The LID that an end of a trace is, unless it is a name.
std::optional<Lid> parse_terminus_lid(std::string_view text);

/// Takes a LID, or a name as `NodeDirectory` does, or the host name of just one adapter.
Result<Terminus> find_terminus(const Survey& survey, std::string_view text);

struct Trace {
  struct Hop {
    PortSample exit;
    PortSample entry;
  };

  std::vector<Hop> hops;
  bool arrives = false;
  /// Why it does not arrive, the gaps of the survey that bear on it, and unread counters.
  std::vector<Finding> findings;
};

/// Follows the forwarding tables, and reads the counters at both ends of each cable.
Task<Trace> trace(Surveyor& surveyor, Survey& survey, Terminus from, Terminus to);

std::string to_table(const Topology& topology, const Trace& trace, Table::Colour colour);
/// {"arrives", "hops", "findings"}
std::string to_json(const Topology& topology, const Trace& trace);

}  // namespace madloom
