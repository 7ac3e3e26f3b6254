#include <algorithm>
#include <map>
#include <random>
#include <set>

#include <gmock/gmock.h>

#include "madloom/hardware/forwarding.hpp"
#include "madloom/manager/managed_fabric.hpp"
#include "madloom/topology/load.hpp"
#include "madloom/topology/text_reader.hpp"
#include "support/results.hpp"

namespace madloom {
namespace {

using hardware::Node;
using hardware::Port;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Tables = std::vector<std::vector<std::uint8_t>>;

struct Managed {
  explicit Managed(std::string_view spec) : Managed(must(load_topology(spec))) {}
  explicit Managed(Topology topology) : sim(must(ManagedFabric::start(std::move(topology)))) {}

  hardware::Network& network() const { return sim->fabric().network(); }
  Port& port(std::string_view name) const { return network()[must(network().find_end_port(name))]; }
  unsigned lid(std::string_view name) const { return raw(port(name).lid()); }
  void control(std::string_view line) const { must(sim->control(line)); }

  Tables tables() const {
    Tables all;
    for (const Node& node : network().nodes()) {
      if (node.is_switch()) all.push_back(node.switching->linear_table);
    }
    return all;
  }

  std::unique_ptr<ManagedFabric> sim;
};

Managed from_text(std::string_view text) { return Managed(must(parse_topology(text, "net"))); }

/// Hops to each end port that can be reached, by a plain search that shares nothing with the SM's.
std::map<Port*, std::size_t> hops_from(Port& source) {
  std::map<Port*, std::size_t> hops{{&source, 0}};
  std::vector<Port*> queue{&source};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    Port* from = queue[next];
    for (Port& exit : from->node->ports()) {
      const bool may_leave = from->node->is_switch() || &exit == &source;
      if (!may_leave || exit.peer == nullptr) continue;
      Port* found = &exit.peer->end_port();
      if (hops.emplace(found, hops[from] + 1).second && found->node->is_switch()) {
        queue.push_back(found);
      }
    }
  }
  return hops;
}

/// From every `stride`th port that the SM reaches, to every LID of the others.
void expect_shortest_paths(const Managed& fabric, unsigned stride = 1) {
  unsigned count = 0;
  for (const auto& member : hops_from(fabric.network()[fabric.sim->default_host()])) {
    if (count++ % stride != 0) continue;
    for (const auto& [target, hops] : hops_from(*member.first)) {
      for (unsigned offset = 0; offset < 1U << target->info[PortInfo::lmc]; ++offset) {
        const hardware::Path path = trace(*member.first, Lid{raw(target->lid()) + offset});
        const Port* end = path.exits.empty() ? member.first : &path.exits.back()->peer->end_port();
        if (!path.loss && end == target && path.exits.size() == hops) continue;
        FAIL() << name_of(*member.first) << " to " << name_of(*target);
      }
    }
  }
}

/// Hosts a, b, c and d on one switch, with these LIDs and LMCs in the file.
Topology star(const std::vector<std::pair<unsigned, unsigned>>& lids) {
  std::string hub = "Switch 8 \"hub\"\n";
  std::string hosts;
  for (unsigned index = 0; index < lids.size(); ++index) {
    const char name = static_cast<char>('a' + index);
    hosts += fmt::format("Hca 1 \"{}\"\n[1] \"hub\"[{}]\n\n", name, index + 1);
    hub += fmt::format("[{}] \"{}\"[1]\n", index + 1, name);
  }
  Topology topology = must(parse_topology(hosts + hub, "net"));
  for (unsigned index = 0; index < lids.size(); ++index) {
    topology[{index, 1}].lid = Lid{lids[index].first};
    topology[{index, 1}].lmc = static_cast<std::uint8_t>(lids[index].second);
  }
  return topology;
}

TEST(Routes, AreShortestOnEveryGenerator) {
  for (const char* spec : {"fat-tree:4", "torus:5x4", "torus:19", "dragonfly+:3,radix=4",
                           "leaf-spine:24,radix=16", "rail:6,rails=2,radix=4"}) {
    SCOPED_TRACE(spec);
    expect_shortest_paths(Managed(spec));
  }
}

TEST(Routes, StayShortestWhileCablesAreMovedAtRandom) {
  // More than 64 switches, since the router takes that many at a time.
  for (const unsigned switches : {3U, 12U, 70U}) {
    const Managed fabric(fmt::format("random:{0},hosts={0},seed={0}", switches));
    std::mt19937 random(switches);
    const auto any_port = [&]() -> Port& {
      const std::span<Port> ports = fabric.network().ports();
      return ports[random() % ports.size()];
    };
    const auto is_free = [](const Port& port) { return port.number != 0 && port.peer == nullptr; };
    for (unsigned step = 0; step < 150 && !HasFailure(); ++step) {
      for (unsigned change = random() % 4; change-- > 0;) {
        Port& one = any_port();
        Port& other = any_port();
        if (is_free(one) && is_free(other) && &one != &other) {
          fabric.network().connect(one, other);
        } else if (random() % 3 == 0) {
          fabric.network().disconnect(one);
        }
      }
      fabric.sim->fabric().run();
      SCOPED_TRACE(fmt::format("{} switches, step {}", switches, step));
      expect_shortest_paths(fabric, 1 + switches / 3);
    }
  }
}

TEST(Routes, LoadEveryCableOfAFatTreeAlike) {
  const Managed fabric("fat-tree:8");
  const std::span<Node> hosts = fabric.network().nodes().first(128);
  std::map<const Port*, unsigned> paths;
  for (const Node& from : hosts) {
    for (const Node& to : hosts) {
      for (const Port* exit : trace(from.port(1), to.port(1).lid()).exits) ++paths[exit];
    }
  }
  std::map<unsigned, unsigned> ports_with_load;
  for (const auto& entry : paths) ++ports_with_load[entry.second];
  // A cable carries a host's share of all that leaves its pod, its leaf, or the host itself.
  EXPECT_THAT(ports_with_load,
              ElementsAre(std::pair(112, 256), std::pair(124, 256), std::pair(127, 256)));
}

TEST(Routes, ThatACutLeavesShortestStay) {
  const Managed fabric("fat-tree:8");
  const std::span<Node> hosts = fabric.network().nodes().first(128);
  const auto all_paths = [&] {
    std::vector<std::vector<Port*>> paths;
    for (const Node& from : hosts) {
      for (const Node& to : hosts) paths.push_back(trace(from.port(1), to.port(1).lid()).exits);
    }
    return paths;
  };
  Port& cut = fabric.port("leaf01-00").node->port(6);
  const std::array ends{&cut, cut.peer};
  const auto before = all_paths();
  fabric.control("Unlink leaf01-00[6]");
  const auto after = all_paths();
  for (std::size_t index = 0; index < before.size(); ++index) {
    const bool was_cut = std::ranges::find_first_of(before[index], ends) != before[index].end();
    ASSERT_EQ(after[index] != before[index], was_cut);
  }
}

TEST(Routes, ReturnWithTheirCables) {
  const Managed fabric("fat-tree:6");
  const Tables original = fabric.tables();
  for (const char* name :
       {"leaf01-00[6]", "core0001", "\"host00007 mlx5_0\"", "leaf02-01", "\"host00000 mlx5_0\""}) {
    fabric.control(fmt::format("Unlink {}", name));
    expect_shortest_paths(fabric, 7);
    fabric.control(fmt::format("ReLink {}", name));
    EXPECT_EQ(fabric.tables(), original) << name;
  }
}

TEST(Routes, DifferForTheLidsOfOnePort) {
  Topology tree = must(load_topology("fat-tree:4"));
  tree[{15, 1}].lmc = 1;
  const Managed fabric(std::move(tree));
  const unsigned base = fabric.lid("host00015 mlx5_0");
  EXPECT_NE(trace(fabric.port(""), Lid{base}).exits[1],
            trace(fabric.port(""), Lid{base + 1}).exits[1]);
  expect_shortest_paths(fabric);
}

TEST(Lids, OfTheFileAreKeptAndTheRestAssigned) {
  const Managed fabric(star({{0, 0}, {1, 0}, {0xBFFF, 0}, {4, 2}}));
  EXPECT_THAT((std::array{fabric.lid("a"), fabric.lid("b"), fabric.lid("c"), fabric.lid("d"),
                          fabric.lid("hub")}),
              ElementsAre(2, 1, 0xBFFF, 4, 3));
  EXPECT_THAT(fabric.sim->warnings(), IsEmpty());
  expect_shortest_paths(fabric);
}

TEST(Lids, ThatAreTakenOrInvalidAreReplacedWithAWarning) {
  const Managed fabric(star({{8, 1}, {9, 0}, {0xC001, 0}, {5, 2}}));
  EXPECT_THAT((std::array{fabric.lid("a"), fabric.lid("b"), fabric.lid("c"), fabric.lid("d")}),
              ElementsAre(8, 1, 2, 4));
  EXPECT_THAT(fabric.sim->warnings(), ElementsAre(HasSubstr(R"(on "b"[1], "c"[1], "d"[1])")));
  expect_shortest_paths(fabric);
}

TEST(Lids, WaitForAPortThatWasReset) {
  const Managed fabric = from_text(R"(Hca 1 "a"
[1] "hub"[1]

Hca 1 "b"
[1] "hub"[2]

Hca 1 "spare"

Switch 4 "hub"
[1] "a"[1]
[2] "b"[1]
)");
  fabric.control("Clear b");
  fabric.control("Link spare hub[3]");
  fabric.control("ReLink b");
  EXPECT_EQ(fabric.lid("b"), 2U);
  EXPECT_EQ(fabric.lid("spare"), 4U);
}

TEST(Lids, CanBeChangedButNotStolen) {
  const Managed fabric(star({{1, 0}, {2, 0}, {3, 0}}));
  fabric.control("Baselid b 3");
  EXPECT_EQ(fabric.lid("b"), 2U);
  fabric.control("Baselid a 64 1");
  EXPECT_EQ(fabric.port("c").info[PortInfo::master_sm_lid], Lid{64});
  EXPECT_EQ(trace(fabric.port("c"), Lid{1}).loss, hardware::Loss::no_route);
  expect_shortest_paths(fabric);
}

TEST(Lids, PastTheLimitAreRefused) {
  Topology tree = must(load_topology("fat-tree:12"));
  for (unsigned host = 0; host < 432; ++host) tree[{host, 1}].lmc = 7;
  EXPECT_THAT(ManagedFabric::start(std::move(tree)).error().message, HasSubstr("only 49,151"));
}

TEST(Subnet, OfTwoAdaptersNeedsNoSwitch) {
  const Managed fabric = from_text("Hca 1 \"a\"\n[1] \"b\"[1]\n\nHca 1 \"b\"\n[1] \"a\"[1]\n");
  EXPECT_EQ(trace(fabric.port("b"), Lid{1}).loss, std::nullopt);
  expect_shortest_paths(fabric);
}

TEST(Subnet, EndsAtAnAdapterAndSaysSo) {
  const Managed fabric = from_text(R"(Hca 1 "a"
[1] "gate"[1]

Hca 2 "gate"
[1] "a"[1]
[2] "hidden"[1]

Switch 2 "hidden"
[1] "gate"[2]
)");
  EXPECT_THAT(fabric.sim->warnings(), ElementsAre(HasSubstr(R"(reach "gate"[2], "hidden"[0]:)")));
  EXPECT_EQ(fabric.port("gate[1]").state(), PortState::active);
  EXPECT_EQ(fabric.port("gate[2]").state(), PortState::init);
  EXPECT_EQ(fabric.lid("hidden"), 0U);
}

TEST(Subnet, EndsWhereADirectedRouteDoes) {
  // The switches of a ring are 1 to 63 hops from the SM's host, and their hosts one more.
  const Managed fabric("torus:124");
  EXPECT_THAT(fabric.sim->warnings(), ElementsAre(HasSubstr("at most 63 hops")));
  EXPECT_EQ(fabric.lid("host00062 mlx5_0"), 0U);
  EXPECT_NE(fabric.lid("host00061 mlx5_0"), 0U);
}

TEST(ManagedFabric, RunsTheDoLinesUnderItsSm) {
  const std::string pair = "Hca 1 \"a\"\n\nHca 1 \"b\"\n\ndo Link a b\ndo sa busy 0\n";
  const Managed fabric = from_text(pair);
  EXPECT_EQ(fabric.port("b").state(), PortState::active);
  EXPECT_THAT(fabric.sim->warnings(), IsEmpty());
  const auto failed = ManagedFabric::start(must(parse_topology(pair + "do Link a b\n", "net")));
  EXPECT_THAT(failed.error().message, testing::StartsWith("net:7: Link:"));
}

}  // namespace
}  // namespace madloom
