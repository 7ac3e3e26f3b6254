#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "madloom/base/hash.hpp"
#include "madloom/topology/draft.hpp"
#include "madloom/topology/record_lines.hpp"

namespace madloom {

/// Turns the output of `ibnetdiscover -p`, one line a port, into nodes and cables. It keeps views
/// of the lines.
class PortsReport {
 public:
  static bool is_port_line(std::string_view line);

  /// Problems go to the scanner.
  void add_port_line(Scanner& scanner, Place place);

  /// Notes the node GUID in a progress line of -s, which a report of ports lacks. Returns whether
  /// the line is one.
  bool add_progress_line(std::string_view line, Place place);

  /// Of the first port line.
  std::optional<Place> place() const;

  Result<void> copy_to(Draft& draft) const;

 private:
  struct End {
    NodeType type = NodeType::adapter;
    Lid lid{};
    unsigned number = 0;
    Guid guid{};  ///< The port's, which on an adapter need not be the node's.
  };

  struct Row {
    End near;
    std::optional<End> far;
    RateOffer offer;
    bool has_unknown_speed = false;
    std::string_view descriptions;
    Place place;
  };

  struct Builder;

  static End scan_end(Scanner& scanner);

  std::vector<Row> rows_;
  tsl::robin_map<Guid, Place, MixingHash> announced_nodes_;
  std::optional<Guid> first_announced_;
};

}  // namespace madloom
