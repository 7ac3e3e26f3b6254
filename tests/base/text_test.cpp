#include "madloom/base/text.hpp"

#include <gtest/gtest.h>

#include "madloom/base/duration_text.hpp"

namespace madloom {
namespace {

TEST(Text, NumbersAreDecimalOrHexAndNeverOctal) {
  EXPECT_EQ(parse_number("010"), 10);
  EXPECT_EQ(parse_number("0X1f"), 31);
  EXPECT_EQ(parse_hex("1f"), 31);
  for (const char* bad : {"", "0x", "-1", "1 ", "1f", "18446744073709551616"}) {
    EXPECT_FALSE(parse_number(bad)) << bad;
  }
}

TEST(Text, DurationsHaveAUnitAndALimit) {
  using namespace std::chrono_literals;
  EXPECT_EQ(parse_duration("1.5m", {}, 1h), 90s);
  EXPECT_EQ(parse_duration("20us", {}, 1h), 20us);
  EXPECT_EQ(parse_duration("50MS", {}, 1h), 50ms);
  EXPECT_EQ(parse_duration("2", 1s, 1h), 2s);
  EXPECT_EQ(parse_duration("0", {}, 1h), 0s);
  for (const char* bad : {"", "2", "s", "-1s", "nans", "infs", "2h", "1 s", "1d"}) {
    EXPECT_FALSE(parse_duration(bad, {}, 1h)) << bad;
  }
}

TEST(Text, PrintableKeepsUtf8AndEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("nœud 7"), "nœud 7");
  EXPECT_EQ(printable("a\x1b[2J\n\xff\xc2\x9b"), "a\\x1b[2J\\x0a\\xff\\xc2\\x9b");
  // It would turn the rest of its line round.
  const std::string right_to_left_override{'\xe2', '\x80', '\xae'};
  EXPECT_EQ(printable(right_to_left_override), "\\xe2\\x80\\xae");
  EXPECT_EQ(printable(std::string_view("a\0b", 3)), "a\\x00b");
}

}  // namespace
}  // namespace madloom
