#include <map>
#include <random>
#include <set>

#include <unistd.h>

#include "madloom/topology/json.hpp"
#include "madloom/topology/load.hpp"
#include "madloom/topology/text_writer.hpp"
#include "topology/samples.hpp"

namespace madloom {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::vector<std::string> specs{"fat-tree:2",
                                     "fat-tree:6,rate=1xDDR",
                                     "leaf-spine:1",
                                     "leaf-spine:100,oversubscription=3",
                                     "rail:5,rails=2,radix=8",
                                     "rail:14,rails=4,radix=8",
                                     "dragonfly+:1,radix=4",
                                     "dragonfly+:5,radix=4",
                                     "torus:3x2x1,hosts=2",
                                     "random:1",
                                     "random:2,hosts=128",
                                     "random:40,seed=7"};

Topology generate(std::string_view spec) { return must(load_topology(spec)); }

/// The hops from one node to each other, through switches only. -1 where there is no way.
std::vector<int> distances(const Topology& topology, NodeIndex start) {
  std::vector<int> hops(topology.nodes.size(), -1);
  std::vector<NodeIndex> queue{start};
  hops[start] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const NodeIndex node = queue[next];
    if (node != start && !topology.nodes[node].is_switch()) continue;
    for (const auto& port : topology.nodes[node].ports) {
      if (!port.peer || hops[port.peer->node] >= 0) continue;
      hops[port.peer->node] = hops[node] + 1;
      queue.push_back(port.peer->node);
    }
  }
  return hops;
}

/// How many cables lead from the nodes whose descriptions start one way to those that start
/// another.
std::size_t cables(const Topology& topology, std::string_view from, std::string_view to) {
  std::size_t count = 0;
  for (const auto& node : topology.nodes) {
    if (!node.description.starts_with(from)) continue;
    for (const auto& port : node.ports) {
      if (port.peer && topology.nodes[port.peer->node].description.starts_with(to)) ++count;
    }
  }
  return count;
}

/// A fabric whose descriptions try to break out of their lines.
Topology with_hostile_descriptions() {
  Topology topology = generate("random:30,rate=EDR");
  const std::vector<std::string> hostile{"x\"\nSwitch 8 \"evil\"\n",
                                         "a\rdo quit",
                                         "w=99 s=1 e=1",
                                         "\" lid 9 lmc 7 \"",
                                         "\x1b[2J\x7f",
                                         "\xff\xfe caf\xe9",
                                         "Grüße # 計算",
                                         "",
                                         std::string(64, '\n'),
                                         std::string(64, '\\'),
                                         std::string("a\0b", 3),
                                         " \t "};
  std::mt19937 random(1);
  for (std::size_t index = 0; index < topology.nodes.size(); ++index) {
    std::string& description = topology.nodes[index].description;
    description = hostile[index % hostile.size()];
    if (index % 5 != 4) continue;
    description.resize(64);
    for (char& c : description) c = static_cast<char>(random());
  }
  return topology;
}

TEST(Generators, MakeConnectedFabricsThatSurviveBothFormats) {
  for (const auto& spec : specs) {
    const Topology topology = generate(spec);
    EXPECT_FALSE(topology.nodes[0].is_switch()) << spec;
    EXPECT_THAT(distances(topology, 0), Not(testing::Contains(-1))) << spec;
    EXPECT_TRUE(same_fabric(parse(to_text(topology)), topology)) << spec;
    EXPECT_TRUE(same_fabric(parse(to_json(topology)), topology)) << spec;
  }
}

TEST(Generators, FatTreeEqualsTheReferenceScript) {
  const std::string script = MADLOOM_SHARED_DIR "/tools/fat-tree";
  if (!std::filesystem::exists(script)) GTEST_SKIP() << "no " << script;
  EXPECT_TRUE(same_fabric(generate("fat-tree:8"), parse(output_of(script + " 8"))));
}

TEST(Generators, FatTreeHasThreeFullLevels) {
  const Topology topology = generate("Fat-Tree:8, rate=ndr");
  EXPECT_EQ(topology.nodes.size(), 208);
  EXPECT_EQ(cables(topology, "leaf", "spine"), 128);
  EXPECT_EQ(cables(topology, "spine", "core"), 128);
  EXPECT_EQ(to_string(topology.nodes[0].ports[1].rate), "4xNDR");
}

TEST(Generators, LeafSpineKeepsItsOversubscription) {
  const Topology topology = generate("leaf-spine:240,oversubscription=3:1");
  EXPECT_EQ(topology.nodes.size(), 240 + 8 + 2);
  EXPECT_EQ(cables(topology, "leaf07", "host"), 30);
  EXPECT_EQ(cables(topology, "leaf07", "spine00"), 5);
  EXPECT_EQ(cables(topology, "leaf07", "spine01"), 5);
}

TEST(Generators, RailPutsTheSameAdapterOfNeighbouringHostsOnOneLeaf) {
  const Topology topology = generate("rail:64");
  EXPECT_EQ(topology.nodes.size(), 512 + 16 + 8);
  EXPECT_EQ(topology.nodes[31 * 8 + 3].description, "gpu0031 mlx5_3");
  const auto hops = distances(topology, 3);
  EXPECT_EQ(hops[31 * 8 + 3], 2);
  EXPECT_EQ(hops[4], 4);
  EXPECT_EQ(hops[32 * 8 + 3], 4);
  EXPECT_EQ(cables(generate("rail:16,rails=4,radix=8"), "spine", "core"), 64);
}

TEST(Generators, DragonflyJoinsEveryPairOfGroupsAlike) {
  const Topology topology = generate("dragonfly+:5,radix=8");
  for (int group = 0; group < 5; ++group) {
    for (int other = 0; other < 5; ++other) {
      EXPECT_EQ(cables(topology, fmt::format("spine0{}", group), fmt::format("spine0{}", other)),
                group == other ? 0 : 4);
    }
  }
}

TEST(Generators, TorusWrapsRound) {
  const Topology topology = generate("torus:4x5x3");
  EXPECT_EQ(cables(topology, "switch", "switch"), 60 * 6);
  EXPECT_EQ(cables(topology, "switch-0-0-0", "switch-0-4-0"), 1);
  EXPECT_EQ(std::ranges::max(distances(topology, 0)), 1 + (2 + 2 + 1) + 1);
}

TEST(Generators, RandomIsIrregularAndRepeatable) {
  const Topology topology = generate("random:20,seed=3");
  EXPECT_TRUE(same_fabric(topology, generate("random:20,seed=3")));
  EXPECT_FALSE(same_fabric(topology, generate("random:20,seed=4")));
  EXPECT_GE(cables(topology, "switch0000", "switch0000"), 2);
  EXPECT_GE(cables(topology, "switch0000", "switch0001"), 2);
  EXPECT_EQ(cables(topology, "host00003", "switch"), 2);
  std::set<std::string> rates;
  for (const auto& node : topology.nodes) rates.insert(to_string(node.ports[1].rate));
  EXPECT_GT(rates.size(), 5);
}

TEST(Generators, SayWhatIsWrongWithASpec) {
  const std::map<std::string, std::string> causes{
      {"fat-tree:58", "49,151"},
      {"fat-tree:99999999999", "49,151"},
      {"leaf-spine:50000", "49,151"},
      {"rail:6000", "49,151"},
      {"dragonfly+:400,radix=40", "49,151"},
      {"torus:65536x65536x65536x65536", "49,151"},
      {"random:20000", "49,151"},
      {"fat-tree:7", "must be even"},
      {"fat-tree:", "must be a positive number"},
      {"fat-tree:4,rate=5xHDR", "rate must be"},
      {"fat-tree:4,rate=HDR,rate=EDR", "twice"},
      {"fat-tree:4,HDR", "OPTION=VALUE"},
      {"rail:4,rials=2", "the options are rails, radix, rate"},
      {"rail:40,radix=4", "raise radix"},
      {"leaf-spine:801", "at most 800 hosts"},
      {"dragonfly+:66", "at most 65 groups"},
      {"torus:4x0", "each dimension"},
      {"torus:2x2,hosts=252", "256 ports"}};
  for (const auto& [spec, cause] : causes) {
    EXPECT_THAT(message_of(load_topology(spec)), AllOf(StartsWith(spec + ": "), HasSubstr(cause)));
  }
}

TEST(TextWriter, PrintsWhatIbnetdiscoverPrints) {
  EXPECT_EQ(to_text(parse(capture)),
            replaced(capture, "on Tue Mar  2 10:00:00 2027", "by madloom"));
}

TEST(TextWriter, KeepsAnyDescriptionExactlyAndInsideItsLine) {
  const Topology topology = with_hostile_descriptions();
  const std::string text = to_text(topology);
  EXPECT_TRUE(same_fabric(parse(text), topology));
  EXPECT_EQ(text.find_first_of(std::string("\r\x1b\x7f\xff\0", 5)), std::string::npos);
  EXPECT_THAT(refusal(replaced(text, "a?do quit", "edited")), HasSubstr("nodedesc line"));
}

TEST(TextWriter, ReplacesIdsThatIbsimReserves) {
  const Topology topology = parse("module=\"m\"\nHca 1 \"a\"\n[1] \"b\"\nRt 1 \"b\"\n[1] \"a\"\n");
  const Topology copy = parse(to_text(topology));
  EXPECT_EQ(copy.nodes[1].id, "R-0000000000300000");
  EXPECT_EQ(copy.nodes[1].description, "m#b");
}

TEST(TextWriter, WritesWhatIbsimLoads) {
  if (!std::filesystem::exists("/usr/bin/ibsim")) GTEST_SKIP() << "no ibsim";
  const ScratchFolder folder;
  const auto dump = [&](const Topology& topology) {
    return output_of(
        fmt::format("printf 'dump\\nquit\\n' | IBSIM_SOCKNAME=topology{} ibsim -s {} 2>&1",
                    ::getpid(), folder.write("net", to_text(topology))));
  };
  const auto count = [](const std::string& text, std::string_view part) {
    return text.size() - replaced(text, part, part.substr(1)).size();
  };
  for (const auto& spec : specs) {
    const Topology topology = generate(spec);
    EXPECT_EQ(count(dump(topology), "Init/LinkUp"), cabled_ports(topology)) << spec;
  }
  const Topology hostile = with_hostile_descriptions();
  const std::string state = dump(hostile);
  EXPECT_THAT(state, HasSubstr(fmt::format("dumped {} nodes", hostile.nodes.size())));
  EXPECT_EQ(count(state, "4x  25G Init/LinkUp"), cabled_ports(hostile));
  EXPECT_THAT(state, Not(HasSubstr("lid 9")));
}

const std::string typed_json = R"({"links": [
  {"from": {"node": "0xa0", "port": 1}, "to": {"node": "0xf0", "port": 3}, "rate": "4xNDR"}],
"nodes": [
  {"guid": "0xf0", "type": "switch", "port_count": 8, "rack": {"row": [1]}},
  {"guid": "0xa0", "type": "adapter", "port_count": 1, "description": "h"}],
"notes": {"by": "hand"}, "format_version": 1})";

TEST(Json, ReadsBackAllThatItWrites) {
  for (const Topology& topology : {parse(capture), with_hostile_descriptions()}) {
    const std::string json = to_json(topology);
    EXPECT_TRUE(same_fabric(parse(json), topology));
    EXPECT_TRUE(same_fabric(parse("\xEF\xBB\xBF" + replaced(json, "\n", "\r\n")), topology));
    EXPECT_TRUE(
        std::ranges::all_of(json, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
  }
}

TEST(Json, ListsWhatDidNotAnswerAndWarnsWhoeverLoadsIt) {
  const std::vector<Unreachable> unreachable{{PortRef{0, 7}, {2, 7}, "Get(NodeInfo)", "no reply"},
                                             {std::nullopt, {}, "Get(PortInfo)", "\"busy\""}};
  const std::string json = to_json(parse(capture), unreachable);
  EXPECT_THAT(json, HasSubstr(R"({"node": "0x0002c90300000f00", "port": 7, "route": "0,2,7", )"
                              R"j("request": "Get(NodeInfo)", "reason": "no reply"})j"));
  EXPECT_THAT(json, HasSubstr(R"({"node": null, "port": null, "route": "0", )"));
  EXPECT_THAT(parse(json).warnings, ElementsAre(HasSubstr("2 unreachable")));
}

TEST(Json, TakesKeysInAnyOrderAndFillsInTheRest) {
  const Topology topology = parse(typed_json);
  EXPECT_EQ(topology.nodes[0].id, "S-00000000000000f0");
  EXPECT_EQ(topology.nodes[0].ports[3].peer, (PortRef{1, 1}));
  EXPECT_EQ(topology.nodes[1].ports[1].guid, Guid{0xa1});
}

TEST(Json, IsFoundInATerminalLog) {
  const std::string log =
      "$ madloom discover --format json\nwarning: x\n" + typed_json + "\n$ exit\n";
  EXPECT_TRUE(same_fabric(parse(log), parse(typed_json)));
  EXPECT_THAT(refusal(replaced(log, "adapter", "hub")), StartsWith("f:7: "));
  EXPECT_TRUE(same_fabric(parse(capture + "{\"level\": \"warning\"}\n"), parse(capture)));
}

TEST(Json, ReadsTheSameAfterCopyingFromATerminalOrAPage) {
  for (const std::string& variant :
       {replaced(typed_json, "\"nodes\"", "\x1b[34;1m\"nodes\"\x1b[0m"),
        replaced(typed_json, " ", "\u00A0"), typed_json + "\nroot@h:~$ echo ${HOME}\n",
        replaced(typed_json, "\n", "\nibwarn: [7] mad_rpc: failed\n"),
        "{\"level\": \"warning\"}\n" + typed_json}) {
    EXPECT_TRUE(same_fabric(parse(variant), parse(typed_json))) << variant;
  }
  const std::string described = "\"adapter\", \"id\": \"a\\\" \u00A0b\"";
  EXPECT_EQ(parse(replaced(typed_json, "\"adapter\"", described)).nodes[1].id, "a\" \u00A0b");
}

TEST(Json, IsRefusedBesideACapture) {
  EXPECT_THAT(refusal(capture + typed_json), says("f:10", "both JSON and"));
  EXPECT_THAT(refusal(typed_json + "\n" + capture), says("f:16", "both JSON and"));
}

TEST(Json, NamesTheLineAndCauseOfEachFault) {
  const auto why = [](std::string_view from, const std::string& to) {
    return refusal(replaced(typed_json, from, to));
  };
  EXPECT_THAT(why("\"format_version\": 1", "\"v\": 1"), HasSubstr("no \"format_version\""));
  EXPECT_THAT(why("n\": 1", "n\": \"1\""), HasSubstr("must be a whole number"));
  EXPECT_THAT(why("\"links\"", "\"cables\""), HasSubstr("\"links\" is missing"));
  EXPECT_THAT(why("\"notes\"", "\"nodes\""), StartsWith("f:6: \"nodes\" is given twice"));
  EXPECT_THAT(why("\"nodes\": [", "\"nodes\": 1, \"x\": ["), HasSubstr("must be an array"));
  EXPECT_THAT(why("\"guid\": \"0xf0\"", "\"guid\": 240"),
              StartsWith("f:4: in nodes[0], \"guid\" must"));
  EXPECT_THAT(why("\"guid\": \"0xa0\"", "\"guid\": \"0xf0\""), StartsWith("f:5: duplicate GUID"));
  EXPECT_THAT(why("\"adapter\"", "\"hub\""), StartsWith("f:5: in nodes[1], \"type\" must"));
  EXPECT_THAT(why("\"port\": 3", "\"port\": 300"), StartsWith("f:2: in links[0], \"port\" must"));
  EXPECT_THAT(why("\"port\": 3", "\"port\": 9"), StartsWith("f:2: there is no port"));
  EXPECT_THAT(why("\"node\": \"0xa0\"", "\"node\": \"0xb0\""), StartsWith("f:2: a link leads to"));
  EXPECT_THAT(why("\"notes\"", "\"unreachable\""), says("f:6", "must be an array"));
  EXPECT_THAT(why("\"port\": 3", "\"port\": 2, \"port\": 3"), says("f:2", "given twice"));
  EXPECT_THAT(why("\"port_count\"", "\"origin_port\": 1, \"port_count\""),
              says("f:5", "on one node only"));
  EXPECT_THAT(why("[1]", std::string(100, '[')), StartsWith("f:4: this JSON is too deep"));
  for (std::size_t length = 1; length < typed_json.size(); ++length) {
    EXPECT_THAT(refusal(typed_json.substr(0, length)), HasSubstr("cut short")) << length;
  }
}

TEST(Json, RefusesANewerVersionBeforeAnythingElse) {
  const std::string newer = replaced(replaced(typed_json, "n\": 1", "n\": 2"), "\"rate\"", "\"r\"");
  EXPECT_EQ(refusal(newer), "f: format_version 2 is newer than the 1 that this madloom reads");
}

}  // namespace
}  // namespace madloom
