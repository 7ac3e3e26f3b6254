#include <cctype>

#include "madloom/topology/comparison.hpp"
#include "madloom/topology/load.hpp"
#include "madloom/topology/node_directory.hpp"
#include "madloom/topology/text_file.hpp"
#include "topology/samples.hpp"

namespace madloom {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

TEST(Capture, KeepsEveryFact) {
  const Topology topology = parse(capture);
  ASSERT_EQ(topology.nodes.size(), 3);
  const auto& leaf = topology.nodes[0];
  EXPECT_TRUE(leaf.is_switch() && leaf.enhanced_port0);
  EXPECT_EQ(leaf.id, "S-0002c90300000f00");
  EXPECT_EQ(leaf.port_count(), 41);
  EXPECT_EQ(leaf.system_image_guid, Guid{0x2c90300000ff0});
  EXPECT_EQ(leaf.vendor_id, 0x2c9);
  EXPECT_EQ(leaf.device_id, 0xd2f0);
  EXPECT_EQ(leaf.ports[0].lid, Lid{13});
  EXPECT_EQ(rate_at(topology, 0, 41), "2xXDR");
  EXPECT_EQ(topology.nodes[1].description, "alpha mlx4_0 ");
  const Topology::Port alpha{
      Guid{0x2c90300000a02}, Lid{16}, 2, {LinkWidth::x4, LinkSpeed::fdr10}, PortRef{0, 3}};
  EXPECT_EQ(topology.nodes[1].ports[2], alpha);
  EXPECT_EQ(topology.nodes[2].ports[1].guid, topology.nodes[2].guid);
  EXPECT_EQ(topology.origin, (PortRef{1, 2}));
  EXPECT_THAT(topology.warnings, IsEmpty());
}

TEST(Capture, GivesAnUncabledPortAFreeGuidAndTheFastestRate) {
  const Topology topology = parse(capture);
  // The node's GUID plus one belongs to the next adapter.
  EXPECT_EQ(topology.nodes[1].ports[1].guid, Guid{0x0200'0000'0000'0001});
  EXPECT_EQ(rate_at(topology, 1, 1), "4xFDR10");
  EXPECT_EQ(rate_at(topology, 0, 7), "2xXDR");
}

TEST(Capture, ReadsTheSameHoweverItWasSaved) {
  const std::string noise =
      "\n[root@host ~]# ibnetdiscover\n[12:00:01] started\n[1]+  Done  sleep 1\n[1] 4242\n"
      "ibwarn: [7] _do_madrpc: recv failed\nScript started [COMMAND=\"ibnetdiscover\"]\n"
      "Do not run jobs here.\nSwitch maintenance on Monday\n\x1b[?2004l\r";
  const std::vector<std::string> variants{
      replaced(capture, "\n", "\r\n"),
      replaced(capture, "\n", "\r"),
      replaced(capture, "\n", "\r\r\n"),
      replaced(capture, "\n", " \n\n \t"),
      replaced(capture, "\n", noise),
      replaced(capture, "\t", "    "),
      replaced(capture, "\t", "\xC2\xA0"),
      replaced(capture, " ", "\xC2\xA0"),
      replaced(capture, "\t", ""),
      replaced(capture, "=", " = "),
      replaced(capture, "Switch", "\x1b[01;31m\x1b[KSwitch\x1b[m"),
      replaced(capture, "4xFDR10", "4X fdr10"),
      replaced(capture, "\"S-0002c90300000f00\"[", "\"s-0002C90300000F00\" ["),
      replaced(capture, "caguid=0x2c90300000a00\n", ""),
      "\xEF\xBB\xBF" + capture.substr(capture.find("# Initiated")),
      capture.substr(0, capture.size() - 1),
  };
  for (const auto& variant : variants) {
    EXPECT_TRUE(same_fabric(parse(variant), parse(capture))) << variant;
  }
}

TEST(Capture, TakesNoShellVariableForADoOrIncludeLine) {
  const Topology topology = parse("do=it\ninclude=/usr/include\n" + capture);
  EXPECT_TRUE(same_fabric(topology, parse(capture)));
  EXPECT_TRUE(topology.commands.empty());
}

TEST(Capture, ReadsAnyLetterCase) {
  std::string upper = capture;
  Topology expected = parse(capture);
  const auto raise = [](std::string& text) {
    for (char& c : text) c = static_cast<char>(std::toupper(c));
  };
  raise(upper);
  for (auto& node : expected.nodes) raise(node.description);
  EXPECT_TRUE(same_fabric(parse(upper), expected));
}

TEST(Capture, ReadsTheOutputOfFullGroupingAndShow) {
  std::string text =
      "DR path slid 0; dlid 0; 0,2 -> new Switch {0002c90300000f00} portnum 0 lid "
      "13-13 \"leaf\"\n\nChassis 1 (guid 0x2c90300000ff0)\nHostname: x\n" +
      capture + "\nNon-Chassis Nodes\n";
  text = replaced(text, "4xFDR10", "4xFDR10 s=4 w=2 v=4");
  text = replaced(text, "2xXDR", "2xXDR s=0 w=16 v=3 (scp)");
  text = replaced(text, "[3]", "[3][ext 12]");
  text = replaced(text, "ff0\n", "ff0\t\t# Chassis 1 (rack)\n");
  text = replaced(text, "f00)\n", "f00)\t# ISR9096 Line 1 Chip 1\n");
  EXPECT_TRUE(same_fabric(parse(text), parse(capture)));
}

TEST(Capture, KeepsDescriptionsThatLookLikeSyntax) {
  for (const std::string description :
       {"a \"b\" c", "\"", "#1 # 2", "lid 7 lmc 3 1xSDR w=1", "Grüße 計算", "", " x ", "a\\x41"}) {
    Topology expected = parse(capture);
    expected.nodes[0].description = description;
    EXPECT_TRUE(same_fabric(parse(replaced(capture, "leaf", description)), expected))
        << description;
  }
}

TEST(Capture, ReadsTheUnquotedDescriptionsOfEarlyVersions) {
  const Topology topology = parse(
      "Switch 8 \"s\" # Old Switch base port 0 lid 3 lmc 0\n[1] \"h\"[1]\n"
      "Ca 1 \"h\" # Old Adapter\n[1] \"s\"[1] # lid 4 lmc 1\n");
  EXPECT_EQ(topology.nodes[0].description, "Old Switch");
  EXPECT_EQ(topology.nodes[0].ports[0].lid, Lid{3});
  EXPECT_EQ(topology.nodes[1].description, "Old Adapter");
  EXPECT_EQ(topology.nodes[1].ports[1].lid, Lid{4});
}

TEST(Capture, WarnsWhereItMustChooseARate) {
  const Topology slower = parse(replaced(capture, "lid 13 4xFDR10", "lid 13 1xFDR10"));
  EXPECT_EQ(rate_at(slower, 0, 3), "1xFDR10");
  EXPECT_THAT(slower.warnings, ElementsAre(says("f:11", "far end at f:19 is slower")));

  const Topology unknown = parse(replaced(capture, "lid 13 2xXDR", "lid 13 2x???"));
  EXPECT_EQ(rate_at(unknown, 2, 1), "2xXDR");
  EXPECT_THAT(unknown.warnings, ElementsAre(says("f:26", "did not know the speed")));
}

TEST(Capture, IsRefusedOrUnharmedWhereverItIsCutShort) {
  for (std::size_t length = 0; length < capture.size() - 1; ++length) {
    EXPECT_THAT(refusal(capture.substr(0, length)), StartsWith("f:")) << length;
  }
}

TEST(Capture, IsRefusedWhicheverNodeOrPortLineIsLost) {
  for (const char* start :
       {"Switch\t", "[3]\t", "[41]\t", "Ca\t2", "[2](2c90300000a02) \t\"", "Ca\t1"}) {
    std::string text = capture;
    const std::size_t at = text.find(start);
    EXPECT_THAT(refusal(text.erase(at, text.find('\n', at) - at)), StartsWith("f:")) << start;
  }
}

TEST(Capture, NamesTheLineAndCauseOfEachFault) {
  struct Fault {
    std::string from, to, location, cause;
  };
  const std::vector<Fault> faults{
      {"Switch\t41", "Switch\t300", "f:10", "is 300, but must be from 1 to 254"},
      {"[41]\t\"", "[300]\t\"", "f:12", "is 300, but must be from 1 to 254"},
      {"[41]\t\"", "[42]\t\"", "f:12", "has ports 1 to 41"},
      {"[41]\t\"", "[3]\t\"", "f:12", "already has a cable, at f:11"},
      {"f00\"[41]", "f00\"[3]", "f:12", "disagree"},
      {"[1](2c90300000a01) \t\t", "[1](2c90300000bad) \t\t", "f:12", "has GUID 0x0002c90300000bad"},
      {"caguid=0x2c90300000a01", "caguid=0x2c90300000a00", "f:25", "duplicate GUID"},
      {"(2c90300000a01)", "(2c90300000a02)", "f:26", "duplicate port GUID"},
      {"Ca\t1 \"H-0002c90300000a01", "Ca\t1 \"H-0002c90300000a00", "f:25", "defined at f:18"},
      {"caguid=0x2c90300000a01", "caguid=0x0", "f:25", "is zero"},
      {"caguid=0x2c90300000a01", "caguid=0x2c9g", "f:24", "expected a GUID"},
      {"devid=0x1003", "devid=0x10030", "f:15", "must be from 0 to 65535"},
      {"devid=0x1003", "$ devid=0x1003", "f:15", "looks like part of a topology"},
      {"Switch\t41", "Swich\t41", "f:10", "looks like part of a topology"},
      {"lid 16 lmc 2", "lid 70000 lmc 2", "f:19", "the LID is 70000"},
      {"lid 16 lmc 2", "lid 16 lmc 8", "f:19", "the LMC is 8"},
      {"2xXDR", "3xXDR", "f:12", "\"3xXDR\" is not a rate"},
      {"beta mlx5_0", std::string(65, 'b'), "f:25", "has 65 bytes"},
      {"\"leaf\" enhanced", "\"leaf enhanced", "f:10", "no closing quote"},
  };
  for (const Fault& fault : faults) {
    const std::string text = replaced(capture, fault.from, fault.to);
    EXPECT_THAT(refusal(text), says(fault.location, fault.cause));
    EXPECT_THAT(refusal(replaced(text, "\n", "\r\n")), says(fault.location, fault.cause));
  }
  EXPECT_THAT(refusal("Switch 2 \"s\"\n[1] \"s\"[1]\n"), says("f:2", "cabled to itself"));
  EXPECT_THAT(refusal(std::string("\xFF\xFE#\0\n\0", 6)), says("f:1", "UTF-16"));
  EXPECT_THAT(refusal(std::string("\0#\0\n", 4)), says("f:1", "UTF-16"));
  EXPECT_THAT(refusal("\x1F\x8B\x08"), says("f:1", "compressed"));
  EXPECT_THAT(refusal(""), says("f", "no nodes"));
}

TEST(Capture, KeepsControlCharactersOutOfMessages) {
  EXPECT_THAT(refusal("Ca 1 \"a\"\n[1] \"x\a\x9b\"[1]\n"), HasSubstr("x\\x07\\x9b"));
}

TEST(Netfile, NumbersGuidsAsIbsimDoes) {
  const Topology topology = parse(
      "Hca 2 \"a\"\nSwitch 8 \"s\"\nHca 1 \"b\"\nSwitch 8 \"t\"\n"
      "hcaguids=0x5000\nvendid=7\ndevid=9\nHca 1 \"c\"\nhcaguids+0x100\nHca 1 \"d\"\nRt 1 \"r\"\n");
  std::vector<std::uint64_t> guids;
  for (const auto& node : topology.nodes) guids.push_back(static_cast<std::uint64_t>(node.guid));
  EXPECT_THAT(guids, ElementsAre(0x100000, 0x200000, 0x100003, 0x200001, 0x5000, 0x5100, 0x300000));
  EXPECT_EQ(topology.nodes[0].ports[2].guid, Guid{0x100002});
  EXPECT_EQ(topology.nodes[0].description, "a");
  EXPECT_EQ(topology.nodes[4].vendor_id, 7);
  EXPECT_EQ(topology.nodes[5].vendor_id, 0);
  EXPECT_EQ(topology.nodes[5].device_id, 9);
}

TEST(Netfile, RunsACableAtTheBestRateThatBothEndsEnable) {
  const auto cable = [](const std::string& settings, const std::string& near,
                        const std::string& far) {
    return settings + "\nHca 1 \"a\"\n[1] \"b\" " + near + "\nHca 1 \"b\"\n[1] \"a\"[1] " + far +
           "\n";
  };
  EXPECT_EQ(rate_at(parse(cable("", "", "")), 0, 1), "4xSDR");
  EXPECT_EQ(rate_at(parse(cable("width=31\nspeed=7", "", "")), 0, 1), "12xQDR");
  EXPECT_EQ(rate_at(parse(cable("width=31\nspeed=7", "w=17", "s=3")), 0, 1), "2xDDR");
  EXPECT_EQ(rate_at(parse(cable("extspeed=15", "", "e=3")), 0, 1), "4xEDR");
  EXPECT_EQ(rate_at(parse(cable("", "# 8xNDR", "")), 1, 1), "8xNDR");
  EXPECT_THAT(refusal(cable("", "w=1", "w=2")), says("f:3", "in common"));
  EXPECT_THAT(refusal(cable("", "e=1", "e=2")), says("f:3", "in common"));
  EXPECT_THAT(refusal(cable("width=4x", "", "")), says("f:1", "mask of widths"));
  EXPECT_THAT(refusal(cable("widht=1", "", "")), says("f:1", "cannot read"));
}

TEST(Netfile, JoinsModulesThroughIncludesAndAliases) {
  const ScratchFolder folder;
  folder.write("rack.net", "Switch 4 \"s\"\n[1] \"h\"\n@[4] \"up\"\n\nHca 1 \"h\"\n[1] \"s\"[1]\n");
  const std::string main = folder.write(
      "main.net",
      "module=\"a\"\ninclude \"rack.net\"\nmodule=\"b\"\ninclude rack.net\nmodule=\"\"\n"
      "Switch 2 \"top\"\n[1] \"a@up\"\n[2] \"b@up\"\ndo Unlink \"top\"[1]\n");
  const Topology topology = must(load_topology(main));
  ASSERT_EQ(topology.nodes.size(), 5);
  EXPECT_EQ(topology.nodes[2].id, "b#s");
  EXPECT_EQ(topology.nodes[2].ports[1].peer, (PortRef{3, 1}));
  EXPECT_EQ(topology.nodes[2].ports[4].peer, (PortRef{4, 2}));
  ASSERT_EQ(topology.commands.size(), 1);
  EXPECT_EQ(topology.commands[0].text, "Unlink \"top\"[1]");
  EXPECT_EQ(topology.commands[0].location, main + ":9");
}

TEST(Netfile, BoundsIncludes) {
  const ScratchFolder folder;
  const auto load = [&](const std::string& text) {
    return message_of(load_topology(folder.write("main", text)));
  };
  const auto times = [](int count, const std::string& line) {
    std::string text;
    while (count-- > 0) text += line;
    return text;
  };
  EXPECT_THAT(load("include \"gone\"\n"), says(folder.path() + "/main:1", "No such file"));
  folder.write("back", "\ninclude \"./main\"\n");
  EXPECT_THAT(load("include \"back\"\n"),
              AllOf(says(folder.path() + "/back:2", "include loop"), HasSubstr("main:1")));
  folder.write("json", "{\"format_version\": 1}");
  EXPECT_THAT(load("include json\n"), HasSubstr("is JSON"));

  folder.write("level0", "Hca 1 \"h\"\n");
  for (int n = 1; n <= 16; ++n)
    folder.write(fmt::format("level{}", n), fmt::format("include level{}\n", n - 1));
  EXPECT_EQ(load("include level15\n"), "(no error)");
  EXPECT_THAT(load("include level16\n"), HasSubstr("deeper than the limit of 16"));

  folder.write("empty", "");
  folder.write("wide", times(300, "include empty\n"));
  EXPECT_THAT(load(times(300, "include wide\n")), HasSubstr("limit of 65536 includes"));
  folder.write("large", "#" + std::string(16 << 20, 'x'));
  EXPECT_THAT(load(times(17, "include large\n")), HasSubstr("limit of 256 MiB in all"));
}

TEST(Load, NamesWhatIsWrongWithTheSource) {
  const ScratchFolder folder;
  EXPECT_THAT(message_of(load_topology(folder.path() + "/gone")), HasSubstr("gone: No such file"));
  EXPECT_THAT(message_of(load_topology(folder.path())), HasSubstr("Is a directory"));
  EXPECT_THAT(message_of(load_topology("fattree:4")), HasSubstr("generator: fat-tree:K"));
  const std::string huge = folder.write("huge", "");
  std::filesystem::resize_file(huge, 4096 * max_text_bytes);
  EXPECT_THAT(message_of(load_topology(huge)), HasSubstr("limit of 256 MiB"));
  EXPECT_THAT(message_of(load_topology("/dev/zero")), HasSubstr("limit of 256 MiB"));
}

TEST(Load, RefusesAFileThatNeedsTooManyLids) {
  std::string text;
  for (int n = 0; n < 49152; ++n) text += fmt::format("Switch 1 \"{}\"\n", n);
  EXPECT_THAT(refusal(text), says("f:49152", "49,151"));

  text.clear();
  for (int n = 0; n < 194; ++n) {
    text += fmt::format("Ca 254 \"{}\"\n", n);
    for (int port = 1; port <= 254; ++port)
      text += fmt::format("[{0}] \"{1}\"[{0}]\n", port, n ^ 1);
  }
  EXPECT_THAT(refusal(text), says("f", "at least 49276 LIDs"));
}

TEST(Load, RefusesTooManyCommands) {
  std::string text;
  for (int n = 0; n <= 1'000'000; ++n) text += "do x\n";
  EXPECT_THAT(refusal(text), says("f:1000001", "do lines"));
}

const std::string ports_report =
    "SW 5 8 0x00000000000000f0 4x ???                  'leaf'\n"
    "SW 5 1 0x00000000000000f0 4x EDR - CA 7 1 0x00000000000000a1 ( 'leaf' - 'it's' )\n"
    "CA 7 1 0x00000000000000a1 4x EDR - SW 5 1 0x00000000000000f0 ( 'it's' - 'leaf' )\n"
    "CA 8 2 0x00000000000000a2 1x QDR - SW 5 2 0x00000000000000f0 ( 'it's' - 'leaf' )\n"
    "CA 9 1 0x00000000000000b1 4x NDR - SW 5 3 0x00000000000000f0 ( 'a' - 'b' - 'leaf' )\n";

TEST(PortsReport, GivesNodesAndCables) {
  const Topology topology = parse(ports_report);
  ASSERT_EQ(topology.nodes.size(), 3);
  EXPECT_EQ(topology.nodes[0].port_count(), 8);
  EXPECT_EQ(topology.nodes[1].guid, Guid{0xa0});
  EXPECT_EQ(topology.nodes[1].description, "it's");
  EXPECT_EQ(topology.nodes[1].ports[2].lid, Lid{8});
  EXPECT_EQ(topology.nodes[0].ports[2].peer, (PortRef{1, 2}));
  EXPECT_EQ(rate_at(topology, 0, 2), "1xQDR");
  EXPECT_EQ(topology.nodes[2].guid, Guid{0xb1});
  EXPECT_EQ(topology.nodes[2].description, "a' - 'b");
  EXPECT_THAT(topology.warnings, ElementsAre(says("f:4", "excerpt or cut short")));
}

TEST(PortsReport, ReadsTheSameAfterAWebPageMadeItsSpacesUnbreakable) {
  EXPECT_TRUE(same_fabric(parse(replaced(ports_report, " ", "\xC2\xA0")), parse(ports_report)));
}

TEST(Capture, KeepsANoBreakSpaceThatOnlyADescriptionHas) {
  EXPECT_EQ(parse("Switch 2 \"s\" # \"rack\u00A0one\"\n").nodes[0].description, "rack\u00A0one");
}

TEST(PortsReport, KeepsANoBreakSpaceAfterAnApostrophe) {
  EXPECT_EQ(parse(replaced(ports_report, "it's", "it's\u00A0one")).nodes[1].description,
            "it's\u00A0one");
}

TEST(PortsReport, IsTheSameFabricAsItsCaptureThoughItLacksNodeGuids) {
  const Topology report = parse(
      "SW 13 3 0x2c90300000f00 4x FDR10 - CA 16 2 0x2c90300000a02 ( 'leaf' - 'alpha mlx4_0 ' )\n"
      "SW 13 41 0x2c90300000f00 2x XDR - CA 9 1 0x2c90300000a01 ( 'leaf' - 'beta mlx5_0' )\n");
  EXPECT_THAT(compare(report, parse(capture), {}), IsEmpty());
  EXPECT_THAT(compare(parse(capture), report, {}), IsEmpty());
  const Topology other_card = parse(replaced(capture, "0000a0", "0000b0"));
  EXPECT_THAT(match_nodes(report, other_card), ElementsAre(0, std::nullopt, std::nullopt));
}

TEST(PortsReport, TakesNodeGuidsAndTheOriginFromProgressLines) {
  const Topology topology =
      parse("DR path 0 -> new Channel Adapter {00000000000000b0} portnum 1\n" + ports_report);
  EXPECT_EQ(topology.nodes[2].guid, Guid{0xb0});
  EXPECT_EQ(topology.origin, (PortRef{2, 1}));
}

TEST(PortsReport, RefusesLinesThatContradictOthers) {
  EXPECT_THAT(refusal(replaced(ports_report, "- SW 5 1", "- SW 5 4")), says("f:2", "disagree"));
  EXPECT_THAT(refusal(replaced(ports_report, "SW 5 8", "SW 5 2")), says("f:1", "disagree"));
  EXPECT_THAT(refusal(replaced(ports_report, "0b1", "0a1")), StartsWith("f:5: "));
  EXPECT_THAT(refusal(replaced(ports_report, "- SW 5 2", "- SW 6 2")),
              says("f:4", "duplicate GUID"));
  EXPECT_THAT(refusal(replaced(ports_report, "CA 9", "$ CA 9")), says("f:5", "cannot read"));
  EXPECT_THAT(refusal(ports_report + capture), says("f:1", "mixes"));
  const std::size_t last_line = ports_report.rfind("CA 9");
  for (std::size_t length = last_line + 4; length < ports_report.size() - 1; ++length) {
    EXPECT_THAT(refusal(ports_report.substr(0, length)), StartsWith("f:5: ")) << length;
  }
}

TEST(RealFiles, LoadWithAllTheirNodesAndCables) {
  const std::string folder = MADLOOM_SHARED_DIR "/topologies/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "no " << folder;
  const std::vector<std::tuple<std::string, std::size_t, std::size_t>> files{
      {"selene-compute.topo", 5007, 25704},     {"topograph-example.topo", 622, 2228},
      {"loginoff-2014.topo", 152, 384},         {"ufm-lab-small.topo", 15, 32},
      {"ibtopotool-1-manpage2007.topo", 6, 14}, {"ibtopotool-3-stderr2016.topo", 8, 20},
      {"ibsim-2sw2path4hca2port.net", 4, 12},   {"exporter-p-1.ports", 7, 8},
      {"hwloc-plafrim2-subnet1.txt", 24, 46}};
  for (const auto& [name, nodes, ports] : files) {
    const Topology topology = must(load_topology(folder + name));
    EXPECT_EQ(topology.nodes.size(), nodes) << name;
    EXPECT_EQ(cabled_ports(topology), ports) << name;
  }
}

TEST(NodeDirectory, FindsANodeByIdDescriptionOrGuid) {
  const NodeDirectory directory(parse(capture));
  for (const char* name : {"H-0002c90300000a00", "\"H-0002c90300000a00\"", "h-0002C90300000A00",
                           "alpha mlx4_0", "alpha mlx4_0 ", "'alpha mlx4_0 '", "ALPHA mlx4_0",
                           "0x2c90300000a00", "0002c90300000a00", "0002:c903:0000:0a00"}) {
    EXPECT_EQ(must(directory.find(name)), NodeName{1}) << name;
  }
  for (const char* name : {"alpha mlx4_0[2]", "\"alpha mlx4_0\" [2]", "\"alpha mlx4_0[2]\"",
                           "0x2c90300000a02", "0x2c90300000a00[2]"}) {
    EXPECT_EQ(must(directory.find(name)), (NodeName{1, 2})) << name;
  }
  EXPECT_EQ(must(directory.find("leaf[0]")), (NodeName{0, 0}));
  EXPECT_EQ(must(directory.find("0x2c90300000f00")), NodeName{0});
}

TEST(NodeDirectory, PrefersIdsAndExactDescriptions) {
  const NodeDirectory directory(parse(
      "Ca 1 \"a\" # \"b\"\nCa 1 \"b\" # \"x \"\nCa 1 \"c\" # \"x\"\nCa 2 \"d\" # \"a[1]\"\n"));
  EXPECT_EQ(must(directory.find("b")), NodeName{1});
  EXPECT_EQ(must(directory.find("x")), NodeName{2});
  EXPECT_EQ(must(directory.find("\"x \"")), NodeName{1});
  EXPECT_EQ(must(directory.find("a[1][2]")), (NodeName{3, 2}));
  EXPECT_EQ(must(directory.find("\"a\"[1]")), (NodeName{0, 1}));
}

TEST(NodeDirectory, SaysWhyANameIsWrong) {
  const NodeDirectory directory(parse(capture + "Ca 1 \"a\" # \"twin\"\nCa 1 \"b\" # \"twin\"\n"));
  const auto why = [&](const char* name) { return message_of(directory.find(name)); };
  EXPECT_THAT(why("gamma"), HasSubstr("no node has the id, description or GUID \"gamma\""));
  EXPECT_THAT(why("beta"), HasSubstr("did you mean \"beta mlx5_0\""));
  EXPECT_THAT(why("twin[1]"), HasSubstr("ambiguous: it names 2 nodes"));
  EXPECT_THAT(why("leaf[42]"), HasSubstr("its ports are 0 to 41"));
  EXPECT_THAT(why("a[0]"), HasSubstr("its ports are 1 to 1"));
  EXPECT_THAT(why("leaf[x]"), HasSubstr("not a port number"));
  EXPECT_THAT(why("0x2c90300000a02[1]"), HasSubstr("GUID of port 2"));
  EXPECT_THAT(why(" "), HasSubstr("empty"));
}

}  // namespace
}  // namespace madloom
