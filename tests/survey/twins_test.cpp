#include "madloom/topology/text_writer.hpp"
#include "survey/rig.hpp"

namespace madloom {
namespace {

TEST(Check, FindsTwoNodesWithOneGuid) {
  const std::pair<std::string, std::string> twins[] = {
      {host(3), "host00009 mlx5_0"}, {"leaf01-00", "leaf03-01"}, {"core0000", "leaf02-00"}};
  for (const auto& [copy, original] : twins) {
    Rig rig("fat-tree:4");
    const Survey before = rig.survey();
    const Guid guid = before.topology.nodes.at(Rig::index_in(before, original)).guid;
    rig.control(fmt::format("Guid {} {}", copy, to_string(guid)));
    EXPECT_THAT(rig.check(),
                Contains(AllOf(StartsWith("duplicate-guid"), HasSubstr(to_string(guid)))));
  }
}

TEST(Check, FindsTwoPortsWithOneGuid) {
  Rig rig("fat-tree:4");
  rig.control("Guid " + host(3) + "[1] 0x0002c90300100009");
  EXPECT_THAT(rig.check(), Contains(AllOf(StartsWith("duplicate-guid"), HasSubstr(host(3)),
                                          HasSubstr("\"leaf01-00\"[1]"))));
}

void expect_loadable(const Survey& found) {
  const auto loaded = parse_topology(to_text(found.topology, found.unreachable), "saved");
  EXPECT_TRUE(loaded) << loaded.error().message;
}

/// Each as "S1[3] S2[3]", from both ends.
Texts cables_in(const Topology& topology) {
  Texts cables;
  const auto name = [&](PortRef port) {
    return fmt::format("{}[{}]", topology.nodes[port.node].description, port.number);
  };
  for (const Cable& cable : cables_of(topology)) {
    cables.push_back(name(cable.near) + " " + name(cable.far));
    cables.push_back(name(cable.far) + " " + name(cable.near));
  }
  return cables;
}

/// Calls `test` on a fabric for each pair of switches, of which one has taken the other's GUID.
void for_each_pair_of_twins(std::string_view source, const std::function<void(Rig&)>& test) {
  const Topology topology = must(load_topology(source));
  for (const auto& copy : topology.nodes) {
    for (const auto& original : topology.nodes) {
      if (!copy.is_switch() || !original.is_switch() || copy.guid >= original.guid) continue;
      SCOPED_TRACE(copy.description + " as " + original.description);
      Rig rig(topology);
      rig.make_twin(copy.description, original.description);
      test(rig);
    }
  }
}

TEST(Twins, AreReportedAndLeaveOnlyTrueCablesInAFileThatLoads) {
  for (const char* source : {"leaf-spine:12,radix=8", "fat-tree:4", "random:8"}) {
    for_each_pair_of_twins(source, [](Rig& rig) {
      const Survey found = rig.survey();
      EXPECT_THAT(texts_of(findings_of(found.topology, found.unreachable)),
                  Contains(StartsWith("duplicate-guid")));
      const Texts real = cables_in(rig.truth);
      for (const std::string& cable : cables_in(found.topology)) {
        EXPECT_TRUE(std::ranges::count(real, cable) > 0) << cable;
      }
      expect_loadable(found);
    });
  }
}

TEST(Twins, NeverMisleadTheDiscoveryOfARouteUnnoticed) {
  for_each_pair_of_twins("leaf-spine:12,radix=8", [](Rig& rig) {
    const Texts real = cables_in(rig.truth);
    for (unsigned ends = 0; ends < 12 * 12; ++ends) {
      const Survey found =
          rig.timed(discover_route(rig.surveyor, Lid{1 + ends / 12}, Lid{1 + ends % 12}));
      if (!found.unreachable.empty()) continue;
      for (const std::string& cable : cables_in(found.topology)) {
        ASSERT_TRUE(std::ranges::count(real, cable) > 0) << cable;
      }
    }
  });
}

TEST(Twins, ThatAreCabledToEachOtherAreNoLoopback) {
  const Texts crossing{"Unlink S1[3]", "Unlink S1[4]", "Link S1[3] S2[4]", "Link S1[4] S2[3]"};
  for (const Texts& recabling : {Texts{}, crossing}) {
    Rig rig(two_switches());
    for (const std::string& line : recabling) rig.control(line);
    rig.make_twin("S2", "S1");
    EXPECT_THAT(rig.check(), Contains(StartsWith("duplicate-guid \"S1\"[3]")));
    expect_loadable(rig.survey());
  }
}

TEST(Twins, ThatNothingTellsApartAreNoPortCabledToItself) {
  Topology topology = two_switches();
  for (Topology::Node& node : topology.nodes) node.description = "factory";
  // Without an SM they have no LIDs either.
  Fabric fabric(topology);
  must(control::Interpreter(fabric).execute("Guid S2 0x200000"));
  LocalPort port(fabric, {0, 1});
  Requester requester(port);
  Surveyor surveyor(requester);
  const Survey found = must(requester.run(discover(surveyor)));
  EXPECT_THAT(texts_of(findings_of(found.topology, found.unreachable)),
              ElementsAre(HasSubstr("leads to itself"), HasSubstr("leads to itself")));
  expect_loadable(found);
}

TEST(Twins, AreNotSeenInALoopbackCable) {
  Rig rig(two_switches());
  rig.control("Link S1[7] S1[8]");
  rig.control("Link S2[7] S2[8]");
  EXPECT_THAT(rig.check(), IsEmpty());
  EXPECT_THAT(cables_in(rig.survey().topology), Contains("S2[7] S2[8]"));
}

TEST(Twins, ThatUseDifferentPortsAreNotOneAdapter) {
  Rig rig(two_switches());
  rig.control("Unlink B[1]");
  rig.make_twin("B", "A");
  const Survey found = rig.survey();
  EXPECT_THAT(texts_of(findings_of(found.topology, found.unreachable)),
              ElementsAre(StartsWith("duplicate-guid \"S2\"[2]")));
  EXPECT_EQ(std::ranges::count(cables_in(found.topology), "A[2] S2[2]"), 0);
  expect_loadable(found);
}

TEST(Twins, OfDifferentModelsAreToldApartThoughTheirDescriptionsAgree) {
  Topology topology = two_switches();
  ++std::ranges::find(topology.nodes, "B", &Topology::Node::description)->device_id;
  std::ranges::find(topology.nodes, "A", &Topology::Node::description)->description = "twin";
  std::ranges::find(topology.nodes, "B", &Topology::Node::description)->description = "twin";
  Rig rig(topology);
  rig.control("Unlink B[1]");
  rig.control("Guid B " + to_string(topology.nodes[0].guid));
  EXPECT_EQ(rig.survey().unreachable.size(), 1);
}

TEST(Twins, AmongPortsLeaveAFileThatLoads) {
  Rig rig("fat-tree:4");
  rig.control("Guid " + host(3) + "[1] 0x0002c90300100009");
  const Survey found = rig.survey();
  EXPECT_EQ(found.unreachable.size(), 1);
  expect_loadable(found);
}

TEST(Discovery, LeavesOutANodeWithoutAGuid) {
  Topology topology = two_switches();
  std::ranges::find(topology.nodes, "D", &Topology::Node::description)->guid = Guid{};
  const Survey found = Rig(topology).survey();
  EXPECT_EQ(found.unreachable.size(), 1);
  expect_loadable(found);
}

}  // namespace
}  // namespace madloom
