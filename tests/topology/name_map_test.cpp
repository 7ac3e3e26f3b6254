#include "madloom/topology/name_map.hpp"

#include "topology/samples.hpp"

namespace madloom {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

const std::string mapped_guid = "0x0002c90300100000";

auto is_only_name(const std::string& name) {
  return ElementsAre(Pair(Guid{0x2c90300100000}, name));
}

NameMap name_map(const std::string& text) { return must(parse_name_map(text, "m")); }

TEST(NameMap, KeepsQuotesAndHashesWithinAName) {
  EXPECT_THAT(name_map(mapped_guid + R"( "rack "A" #3")").names, is_only_name("rack \"A\" #3"));
  EXPECT_THAT(name_map(mapped_guid + R"( "19" rack" # or "b")").names, is_only_name("19\" rack"));
  EXPECT_THAT(name_map(mapped_guid + R"( "a" # was "b")").names, is_only_name("a"));
}

TEST(NameMap, LeavesASeparatorOutOfTheName) {
  for (const char* separator : {"\xA0", " - ", " -> ", " | ", " = "}) {
    EXPECT_THAT(name_map(mapped_guid + separator + "\"n1\"").names, is_only_name("n1"));
  }
}

TEST(NameMap, SkipsPromptsAndWarningsThatHoldHexadecimalDigits) {
  const NameMap map = name_map("root@3f2a9c1b7d4e:/# cat map\nibwarn: [7] no port " + mapped_guid +
                               "\n" + mapped_guid + " n1\n");
  EXPECT_THAT(map.names, is_only_name("n1"));
  EXPECT_THAT(map.warnings, IsEmpty());
  EXPECT_THAT(name_map(mapped_guid + ",me@home # no prompt").names, is_only_name("me@home"));
}

TEST(NameMap, SkipsProseWithNumbers) {
  EXPECT_THAT(name_map("Racks 1001 1002 1003\n" + mapped_guid + " n1").names, is_only_name("n1"));
}

TEST(NameMap, RefusesAnEntryThatCouldNameAnotherNode) {
  for (const std::string& line :
       {mapped_guid + "c01 HCA-1", mapped_guid + R"( "n1" 0x0002c90300f00002 "sw")",
        std::string("0002 c903 0010 0000 \"n1\""), "$ " + mapped_guid + " \"n1\""}) {
    EXPECT_THAT(message_of(parse_name_map("0x5 five\n" + line, "m")), says("m:2", "expected"));
  }
}

}  // namespace
}  // namespace madloom
