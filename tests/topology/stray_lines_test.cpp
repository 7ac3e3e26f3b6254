// Lines that belong to no topology, and lines of one that a hand or a terminal has damaged.

#include "madloom/topology/text_file.hpp"
#include "topology/samples.hpp"

namespace madloom {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

std::string netfile_with(const std::string& remark) {
  return "Switch 8 \"s\"\n[1] \"h\"[1] " + remark + "\nHca 1 \"h\"\n[1] \"s\"[1]\n";
}

std::string wrapped(std::string_view text, std::size_t width, bool only_at_blanks) {
  std::string result;
  for (Lines lines(text); auto line = lines.next();) {
    while (line->size() > width) {
      const std::size_t blank = only_at_blanks ? line->find_last_of(" \t", width) : line->npos;
      const bool has_blank = blank != line->npos;
      result.append(line->substr(0, has_blank ? blank : width)).push_back('\n');
      line->remove_prefix(has_blank ? blank + 1 : width);
    }
    result.append(*line).push_back('\n');
  }
  return result;
}

void expect_refused_or_unharmed(const std::string& text) {
  const auto topology = parse_topology(text, "f");
  EXPECT_TRUE(!topology || same_fabric(*topology, parse(capture))) << text;
}

TEST(StrayLines, PromptsAndWarningsPassWithoutAWord) {
  for (const std::string line :
       {"ca01:~ # ibnetdiscover", "rt1:~$", "switch-1 [standalone: master] (config) # ",
        "[42] root@mgmt:~$ ibnetdiscover", "(base) [me@ca1 my files]$ cat f", "bash-5.2$ exit",
        "root@h:~# grep \"[A-Z]\" f", "\x1b]0;ca1: ~\aroot@ca1:~# ", "me@mac ~ % cat f",
        "madloom: unreachable: \"spine\"[4]: no reply", "Script done on 2027-01-04 [CODE=\"0\"]",
        "./libibnetdisc/query_smp.c:195; umad (DR path 0,1 Attr 0x11:0) bad status 110",
        "Non-Chassis Nodes", "Chassis 1 (guid 0x2c90300000ff0)"}) {
    const Topology topology = parse(line + "\n" + replaced(capture, "\n", "\n" + line + "\n"));
    EXPECT_TRUE(same_fabric(topology, parse(capture))) << line;
    EXPECT_THAT(topology.warnings, IsEmpty());
  }
}

TEST(StrayLines, AnyOtherIsSkippedAndNamed) {
  for (const std::string line :
       {"switch1# cat f", "[0] 0:bash*", "Do you want to continue? [Y/n]", "Welcome to \"Lab 2\"",
        "{\"level\": \"warning\"}", "Swtich 8 S2", "doloss 50"}) {
    const Topology topology = parse(fmt::format("{}\n{}", line, capture));
    EXPECT_TRUE(same_fabric(topology, parse(capture))) << line;
    EXPECT_THAT(topology.warnings, ElementsAre(says("f:1", "skipped")));
    const std::string everywhere = replaced(capture, "\n", "\n" + line + "\n");
    EXPECT_TRUE(same_fabric(parse(everywhere), parse(capture))) << line;
  }
}

TEST(StrayLines, DoNotCrowdOutOtherWarnings) {
  const std::string slower = replaced(capture, "lid 13 4xFDR10", "lid 13 1xFDR10");
  const auto warnings = parse(replaced(slower, "\n", "\nhello\n")).warnings;
  ASSERT_THAT(warnings, SizeIs(12));
  EXPECT_THAT(warnings[10], says("f", "16 more"));
  EXPECT_THAT(warnings[11], HasSubstr("slower"));
}

TEST(StrayLines, OneThatWasMeantForTheTopologyIsRefused) {
  for (const std::string line :
       {"includeb.net", "inlcude \"other.net\"", "Switch eight \"t\"", "Switch: 8 \"t\"",
        "switchguid 0x1234", "switchguid: 0x1234", "extsped=4 # HDR", "rate=4xHDR",
        "root@h:~# Hca 1 \"typed ahead\"", "> [2] \"h\"[1]"}) {
    EXPECT_THAT(refusal(line + "\n" + netfile_with("")), says("f:1", "cannot read")) << line;
  }
}

TEST(DamagedLines, WrappingAtAnyWidthIsRefusedOrHarmless) {
  for (std::size_t width = 20; width < 100; ++width) {
    expect_refused_or_unharmed(wrapped(capture, width, false));
    expect_refused_or_unharmed(wrapped(capture, width, true));
  }
  EXPECT_THAT(refusal(netfile_with("# \"h\" lid 2\n4xHDR")), says("f:3", "wrapped"));
}

TEST(DamagedLines, OneBreakAnywhereInANodeOrPortLineIsRefusedOrHarmless) {
  for (std::size_t at = capture.find("Switch\t"); at < capture.size(); ++at) {
    const bool is_in_setting = capture.find('=', capture.rfind('\n', at)) < capture.find('\n', at);
    if (!is_in_setting) expect_refused_or_unharmed(std::string(capture).insert(at, "\n"));
  }
}

TEST(DamagedLines, AWarningInTheMiddleOfOneIsTakenOut) {
  for (std::size_t at = capture.find("vendid"); at < capture.size(); ++at) {
    const auto text = std::string(capture).insert(at, "ibwarn: [7] mad_rpc: can't send\n");
    EXPECT_TRUE(same_fabric(parse(text), parse(capture))) << text;
  }
  EXPECT_THAT(refusal("Swibwarn: [7] x\nitch 8 \"s\"\n[9] \"s\"[1]\n"), says("f:3", "no port"));
  EXPECT_EQ(parse("Ca 1 \"h\" # \"ibwarn: [7] x\"\n").nodes[0].description, "ibwarn: [7] x");
}

TEST(DamagedLines, AWarningAfterAPromptOrInARemarkTakesNoOtherLineAlong) {
  for (const std::string start :
       {"[root@h ~]# ", "2027-01-04 ", "[stderr] ", "[12:00:01] ", "Hca 1 \"x\" # gave "}) {
    const Topology topology = parse(netfile_with("") + start + "ibwarn: [7] x\ndo Dump\n");
    EXPECT_THAT(topology.commands, SizeIs(1)) << start;
  }
}

TEST(DamagedLines, AreNotSeenInProse) {
  for (const std::string lines :
       {"Switch 8 \"t\"\n# \"h\" is the first host\n", "Switch 8 \"t\"\n\n# \"h\"\n",
        "# LID 2 goes to the host below\n", "Hca 1 \"t\" # not cabled yet\nlogout\n"}) {
    EXPECT_EQ(refusal(netfile_with("") + lines), "(no error)");
  }
}

TEST(DamagedLines, EveryKindOfTerminalCodeIsTakenOut) {
  EXPECT_TRUE(same_fabric(parse(replaced(capture, "\n", "\n\x1b(B\x1b[m\x1b=\x1b]0;title\x1b\\")),
                          parse(capture)));
}

TEST(TypedLines, StateARateInAnyUsualWay) {
  for (const std::string remark : {"# HDR", "# (4xHDR)", "# rate=4xHDR", "# 4×HDR", "# 4xHDR, new",
                                   "4xHDR # was 1xSDR", "# 4xHDR, like the EDR ones were"}) {
    EXPECT_EQ(rate_at(parse(netfile_with(remark)), 0, 1), "4xHDR") << remark;
  }
  EXPECT_THAT(refusal(netfile_with("# 4xHDR, was 1xSDR")), says("f:2", "two rates"));
}

TEST(TypedLines, StateNoRateInAnAside) {
  for (const std::string remark : {"# uplink (2x100G)", "# 2×100G split", "# dual port (2x EDR)",
                                   "# 4xSDR (4xQDR capable)", "# 2x cables"}) {
    EXPECT_EQ(rate_at(parse(netfile_with(remark)), 0, 1), "4xSDR") << remark;
  }
  EXPECT_THAT(refusal(netfile_with("# 4x HRD")), says("f:2", "not a rate"));
}

TEST(TypedLines, AnAdapterTakesItsOwnLidAndNotItsPeers) {
  const Topology topology = parse(
      "Switch 8 \"s\" # sw base port 0 lid 10 lmc 0\n[1] \"h\"[1] # h lid 4 4xHDR\n"
      "Ca 1 \"h\"\n[1] \"s\"[1] # lid 4 lmc 0 sw lid 10 4xHDR\n");
  EXPECT_EQ(topology.nodes[1].ports[1].lid, Lid{4});
}

TEST(TypedLines, ABareIdMayHoldAnyLetter) {
  EXPECT_EQ(parse("Switch 8 Süd\n").nodes[0].id, "Süd");
  EXPECT_THAT(refusal("Switch 8 “s”\n"), says("f:1", "plain quotes"));
}

TEST(TypedLines, SettingsNeedANodeToFollow) {
  EXPECT_THAT(refusal(netfile_with("") + "vendid=0x2c9\ncaguid=0x1234\n"),
              says("f:6", "cut short"));
  const Topology topology = parse("caguid=0x1234\nSwitch 8 \"s\"\nCa 1 \"H-0002c90300001111\"\n");
  EXPECT_EQ(topology.nodes[1].guid, Guid{0x2c90300001111});
}

}  // namespace
}  // namespace madloom
