#pragma once

#include <map>
#include <optional>
#include <string>

#include "madloom/client/sa_client.hpp"
#include "madloom/topology/finding.hpp"
#include "madloom/topology/name_map.hpp"

namespace madloom {

/// A notice, in an operator's words.
struct FabricEvent {
  Notice notice;
  std::string_view kind;     ///< A constant word for programs, such as "port-down".
  std::optional<Site> site;  ///< What it is about, if the SA knows or knew that port.
  std::string message;       ///< Printable.
};

/// Names the ports in notices, from the SA's node records. It remembers them, since a port that has
/// left has none. The client must outlive it.
class EventNamer {
 public:
  EventNamer(SaClient& sa, NameMap names) : sa_(sa), names_(std::move(names)) {}

  /// Learns every port that is in the fabric now.
  Task<Result<void>> load();

  /// Asks the SA about the notice's port first, if that may be new or renamed.
  Task<FabricEvent> look_into(Notice notice);

  /// With the names that are known by now.
  FabricEvent explain(const Notice& notice) const;

 private:
  /// Gives the last port that matched.
  Task<Result<std::optional<Site>>> learn(Query<NodeRecord> query);

  SaClient& sa_;
  NameMap names_;
  std::map<Guid, Site> by_port_guid_;  // Never by LID, since LIDs move without a notice.
};

}  // namespace madloom
