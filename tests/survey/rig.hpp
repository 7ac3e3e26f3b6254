#pragma once

#include <gmock/gmock.h>

#include "madloom/client/client.hpp"
#include "madloom/manager/managed_fabric.hpp"
#include "madloom/survey/checks.hpp"
#include "madloom/survey/discovery.hpp"
#include "madloom/survey/forwarding.hpp"
#include "madloom/topology/comparison.hpp"
#include "madloom/topology/load.hpp"
#include "madloom/topology/text_reader.hpp"
#include "support/results.hpp"

namespace madloom {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

using Texts = std::vector<std::string>;

inline constexpr FabricOptions realistic{.timing = Timing::realistic()};

inline Texts texts_of(const std::vector<Finding>& findings) {
  Texts texts;
  for (const Finding& finding : findings) {
    texts.push_back(fmt::format("{} {}", finding.kind, to_string(finding)));
  }
  return texts;
}

/// A configured fabric in virtual time, and a surveyor on its default host.
struct Rig {
  explicit Rig(std::string_view source, const FabricOptions& options = {},
               const SweepOptions& sweep = {})
      : Rig(must(load_topology(source)), options, sweep) {}
  explicit Rig(const Topology& built, const FabricOptions& options = {},
               const SweepOptions& sweep = {})
      : truth(built),
        sim(must(ManagedFabric::start(built, {.fabric = options}))),
        port(must(sim->open_port())),
        surveyor(client, sweep) {}

  void control(std::string_view line) { must(sim->control(line)); }

  template <class T>
  auto timed(Task<T> task) {
    const TimePoint start = client.now();
    auto value = must(client.run(std::move(task)));
    took = client.now() - start;
    return value;
  }

  Survey survey() { return timed(discover(surveyor)); }
  Texts differences(const Survey& found) const {
    return texts_of(compare(truth, found.topology, found.unreachable));
  }
  std::vector<PortSample> counters(const Survey& found) {
    return timed(read_counters(surveyor, found.topology, found.connected_ports(), Lids::fresh));
  }
  Texts check(const CheckOptions& options = {.follows_routes = true}) {
    Survey found = survey();
    return texts_of(timed(check_fabric(surveyor, found, options)));
  }
  Texts routes() {
    Survey found = survey();
    return texts_of(timed(check_routes(surveyor, found)));
  }

  static NodeIndex index_in(const Survey& found, std::string_view description) {
    const auto& nodes = found.topology.nodes;
    return static_cast<NodeIndex>(
        std::ranges::find(nodes, description, &Topology::Node::description) - nodes.begin());
  }

  /// Gives a node the GUID of another.
  void make_twin(std::string_view copy, std::string_view original) {
    const auto node = std::ranges::find(truth.nodes, original, &Topology::Node::description);
    control(fmt::format("Guid \"{}\" {}", copy, to_string(node->guid)));
  }

  void set_route(std::string_view description, unsigned lid, unsigned exit) {
    const Survey found = survey();
    const SmpRoute route = found.routes.at(index_in(found, description));
    auto table = must(client.run(client.smp.get<LinearForwardingTable>(route, lid / 64)));
    table.set(LinearForwardingTable::ports, lid % 64, exit);
    must(client.run(client.smp.set(route, table, lid / 64)));
  }

  std::uint64_t full_queues() {
    return sim->fabric().transit().stats().losses[raw(hardware::Loss::queue_full)];
  }

  Topology truth;
  std::unique_ptr<ManagedFabric> sim;
  std::unique_ptr<LocalPort> port;
  Client client{*port};
  Surveyor surveyor;
  Duration took{};
};

inline std::string host(unsigned number) { return fmt::format("\"host{:05} mlx5_0\"", number); }

/// The SM is on A, which has LID 1. S1 has LID 2, and S2 has LID 3.
inline Topology two_switches() {
  constexpr std::string_view text = R"(Hca 2 "A"
[1] "S1"[1]

Switch 8 "S1"
[1] "A"[1]
[2] "B"[1]
[3] "S2"[3]
[4] "S2"[4]

Switch 8 "S2"
[1] "C"[1]
[2] "B"[2]
[3] "S1"[3]
[4] "S1"[4]
[6] "D"[1]

Hca 2 "B"
[1] "S1"[2]
[2] "S2"[2]

Hca 1 "C"
[1] "S2"[1]

Hca 1 "D"
[1] "S2"[6]
)";
  return must(parse_topology(text, "two switches"));
}

}  // namespace madloom
