#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <tsl/robin_map.h>

#include "madloom/topology/rate_offer.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {

/// A line of one of a draft's files. Line 0 is the file as a whole.
struct Place {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
};

/// What a file says about the cable in one port.
struct CableEnd {
  PortRef port;
  std::string_view peer_id;
  Guid peer_guid{};  ///< Of the far port. Zero if the file does not say.
  unsigned peer_port = 1;
  RateOffer offer;
  Place place;
};

/// A topology while it is being read, in any format. It holds the rules that make one valid, and
/// remembers where each part came from. The views that it is given must outlive it; see `keep`.
class Draft {
 public:
  std::uint32_t add_file(std::string_view name);

  /// A view of the text that lasts as long as the draft.
  std::string_view keep(std::string text) { return kept_.emplace_back(std::move(text)); }

  Result<NodeIndex> add_node(Topology::Node node, Place place);
  Result<void> check_port_exists(PortRef port, Place place) const;
  Result<void> add_end(const CableEnd& end);
  /// For a file that names the far port outright: `end` need not say where it leads.
  Result<void> add_end(CableEnd end, PortRef far);
  /// Adds both ends of a cable that the file describes only once.
  Result<void> add_cable(const CableEnd& end, PortRef far, const RateOffer& far_offer);
  bool has_end(PortRef port) const { return end_in(port) != nullptr; }

  /// The node of this id or, failing that, the only one whose id differs just in letter case.
  std::optional<NodeIndex> find(std::string_view id);

  /// Names the port that the file was captured from. A port GUID of zero means any cabled port.
  void set_origin(Guid node, Guid port, Place place);

  /// Names a port that the file's sweep could not see behind. No node means the local one.
  void add_gap(std::optional<Guid> node, unsigned port, Place place) {
    gaps_.push_back({node, port, place});
  }

  Topology& topology() { return topology_; }

  /// "FILE:LINE"
  std::string location(Place place) const;
  void warn(Place place, std::string_view message);

  template <class... Args>
  Failure refuse(Place place, fmt::format_string<Args...> format, Args&&... args) const {
    return fail(std::errc::invalid_argument, "{}: {}", location(place),
                fmt::format(format, std::forward<Args>(args)...));
  }

  /// Joins the cables' ends and checks the whole.
  Result<Topology> finish() &&;

 private:
  struct NodeSource {
    std::string_view id;
    Place place;
    std::size_t first_slot = 0;
  };

  struct Origin {
    Guid node{};
    Guid port{};
    Place place;
  };

  struct Gap {
    std::optional<Guid> node;
    unsigned port = 0;
    Place place;
  };

  const CableEnd* end_in(PortRef port) const;
  std::string name_of(PortRef port) const;
  Result<void> find_peer(const CableEnd& end);
  Result<void> join(const CableEnd& end);
  Result<void> check_guids() const;
  Result<void> find_origin();
  Result<void> find_gaps();

  Topology topology_;
  std::vector<std::string> files_;
  std::deque<std::string> kept_;
  std::vector<NodeSource> sources_;
  std::deque<CableEnd> ends_;
  std::vector<std::uint32_t> slots_;  ///< For each port, 1 + its position in `ends_`, or 0.
  tsl::robin_map<std::string_view, NodeIndex> by_id_;
  /// Filled when first needed. No value where several ids fold alike.
  tsl::robin_map<std::string, std::optional<NodeIndex>> by_folded_id_;
  std::size_t folded_count_ = 0;
  std::optional<Origin> origin_;
  std::vector<Gap> gaps_;
  std::size_t warning_count_ = 0;
};

}  // namespace madloom
