#include "madloom/topology/record_lines.hpp"

#include <utility>

#include "madloom/base/bytes.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {
namespace {

/// A comment around the description in it, which may itself hold quotes.
struct Comment {
  std::string_view before;
  std::optional<std::string_view> description;
  std::string_view after;
};

Comment scan_comment(Scanner& scanner) {
  scanner.expect_end_or_comment();
  scanner.accept('#');
  const std::string_view text = scanner.rest();
  const std::size_t open = text.find('"');
  if (open == npos) return {.before = text};
  const std::size_t close = text.rfind('"');
  if (close == open) {
    scanner.complain("the description has no closing quote; is the line cut short?");
    return {};
  }
  return {text.substr(0, open), text.substr(open + 1, close - open - 1), text.substr(close + 1)};
}

bool is_separator(char c) { return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '='; }

std::string_view scan_token(Scanner& scanner) {
  return scanner.take_while([](char c) { return !is_separator(c); });
}

/// Reads the number after "lid" or "lmc", if `word` is one of these.
void scan_lids(Scanner& scanner, std::string_view word, LidRange& lids) {
  if (!Scanner::is_digit(scanner.peek())) return;
  if (equal_ignoring_case(word, "lid")) {
    lids.base = static_cast<Lid>(scanner.number("the LID", 0, raw(permissive_lid)));
  } else if (equal_ignoring_case(word, "lmc")) {
    lids.lmc = static_cast<std::uint8_t>(scanner.number("the LMC", 0, 7));
  }
}

/// Early versions of ibnetdiscover put no quotes round a description.
Comment split_unquoted(std::string_view text) {
  Scanner words(text);
  while (!words.at_end()) {
    const std::string_view rest = words.rest();
    const std::string_view word = words.word();
    const auto is = [&](std::string_view keyword) { return equal_ignoring_case(word, keyword); };
    const bool starts_details = ((is("enhanced") || is("base")) &&
                                 equal_ignoring_case(words.rest().substr(0, 4), "port")) ||
                                (is("port") && words.peek() == '0') ||
                                (is("lid") && Scanner::is_digit(words.peek()));
    if (starts_details) return {{}, trim(text.substr(0, text.size() - rest.size())), rest};
  }
  return {{}, trim(text), {}};
}

/// "[3]", and the "[ext 5]" that -g adds for the label on a chassis.
unsigned scan_port_number(Scanner& scanner) {
  scanner.expect('[');
  const auto number = scanner.number("the port number", 1, max_port_number);
  scanner.expect(']');
  if (scanner.accept('[')) {
    if (!equal_ignoring_case(scanner.letters(), "ext")) scanner.expected("\"ext\"");
    scanner.digits();
    scanner.expect(']');
  }
  return static_cast<unsigned>(number);
}

Guid scan_port_guid(Scanner& scanner) {
  if (!scanner.accept('(')) return {};
  const Guid guid = scanner.guid();
  scanner.expect(')');
  return guid;
}

/// "w=2". The "v=" of -f is the number of virtual lanes, which a topology does not hold.
bool scan_option(Scanner& scanner, RateOffer& offer) {
  const std::string_view rest = scanner.rest();
  if (rest.size() < 2 || rest[1] != '=' || std::string_view("wsevWSEV").find(rest[0]) == npos) {
    return false;
  }
  const std::string_view key = scanner.letters();
  scanner.expect('=');
  if (equal_ignoring_case(key, "v")) {
    scanner.digits();
  } else {
    scan_rate_mask(scanner, key, offer);
  }
  return true;
}

/// Reads the rate and the LIDs from a comment, which may also hold any other words.
void scan_remarks(Scanner& scanner, PortLine& line, LidRange& lids) {
  // Brackets round only a part of the comment make that an aside.
  const std::string_view whole = trim(scanner.rest());
  if (whole.starts_with('(') && whole.find(')') == whole.size() - 1) {
    scanner.move_to(whole.substr(1, whole.size() - 2));
  }
  const auto speed = parse_link_speed(trim(scanner.rest()));
  if (speed) line.offer.stated = {LinkWidth::x4, *speed};
  // Where a description has no quotes, only its place tells the far node's LID from this one's.
  LidRange peer_lids;
  unsigned lid_count = 0;
  for (scanner.take_while(is_separator); !scanner.at_end(); scanner.take_while(is_separator)) {
    const auto earlier = line.offer.stated;
    if (scan_option(scanner, line.offer) || scan_rate(scanner, line)) {
      if (!earlier || line.offer.stated == earlier) continue;
      return scanner.complain("the comment states two rates, {} and {}", to_string(*earlier),
                              to_string(line.offer.stated.value_or(*earlier)));
    }
    const std::string_view word = scan_token(scanner);
    if (equal_ignoring_case(word, "lid") && Scanner::is_digit(scanner.peek())) ++lid_count;
    scan_lids(scanner, word, lid_count > 1 ? peer_lids : lids);
  }
}

}  // namespace

void scan_rate_mask(Scanner& scanner, std::string_view key, RateOffer& offer) {
  const auto mask = [&](std::string_view what, unsigned min, unsigned max) {
    return static_cast<std::uint8_t>(scanner.number(what, min, max));
  };
  if (equal_ignoring_case(key.substr(0, 1), "w")) {
    offer.widths = mask("the mask of widths (1=1x, 2=4x, 4=8x, 8=12x, 16=2x)", 1, 31);
  } else if (equal_ignoring_case(key.substr(0, 1), "s")) {
    // A port at an extended speed may show none here, and ibsim takes that as QDR.
    constexpr std::uint8_t qdr = 4;
    const std::uint8_t speeds = mask("the mask of speeds (1=SDR, 2=DDR, 4=QDR)", 0, 7);
    offer.speeds = speeds == 0 ? qdr : speeds;
  } else {
    offer.extended_speeds = mask("the mask of extended speeds (1=FDR, 2=EDR, 4=HDR, 8=NDR)", 0, 15);
  }
}

bool scan_rate(Scanner& scanner, PortLine& line) {
  const std::string_view start = scanner.rest();
  const auto lanes =
      static_cast<std::size_t>(std::ranges::find_if_not(start, Scanner::is_digit) - start.begin());
  const std::string_view times = start.substr(lanes).starts_with("×") ? "×" : "x";
  if (lanes == 0 || start[0] == '0' ||
      !equal_ignoring_case(start.substr(lanes, times.size()), times)) {
    return false;
  }
  const std::string_view word = scan_token(scanner);
  if (const auto rate = parse_link_rate(word)) {
    line.offer.stated = rate;
    return true;
  }

  const std::string_view joined = word.substr(lanes + times.size());
  const std::string_view speed = joined.empty() ? scan_token(scanner) : joined;
  const auto at_speed = [&](std::string_view name) {
    return parse_link_rate(fmt::format("{}x{}", word.substr(0, lanes), name));
  };
  if (const auto slowest = at_speed("SDR"); slowest && speed == "???") {
    line.offer.widths = static_cast<std::uint8_t>(width_bit(slowest->width));
    line.has_unknown_speed = true;
    return true;
  }
  // "2x100G" and "2x cables" count things, where "4xHRD" and "4xFDR1" are slips.
  const bool is_count = joined.empty() ? speed.size() > 3 && !parse_link_speed(speed.substr(0, 3))
                                       : Scanner::is_digit(speed.front());
  if (is_count) {
    scanner.move_to(start);
    return false;
  }
  line.offer.stated = at_speed(speed);
  if (!line.offer.stated) {
    scanner.complain("{} is not a rate: widths are 1x, 2x, 4x, 8x and 12x, and speeds SDR to XDR",
                     quote(trim(start.substr(0, start.size() - scanner.rest().size()))));
  }
  return true;
}

NodeLine scan_node_line(Scanner& scanner) {
  NodeLine line;
  line.port_count =
      static_cast<unsigned>(scanner.number("the number of ports", 1, max_port_number));
  line.id = scanner.name("the node's id");
  Comment comment = scan_comment(scanner);
  if (!comment.description) {
    comment = split_unquoted(comment.before);
    // One that no node could hold is only a remark.
    const std::size_t length = comment.description->size();
    if (length == 0 || length > max_description_bytes) comment.description.reset();
  }
  line.description = comment.description;
  for (scanner.move_to(comment.after); !scanner.at_end();) {
    const std::string_view word = scanner.word();
    if (equal_ignoring_case(word, "enhanced")) line.enhanced_port0 = true;
    scan_lids(scanner, word, line.lids);
  }
  return line;
}

PortLine scan_port_line(Scanner& scanner, const RateOffer& defaults) {
  PortLine line{.offer = defaults};
  line.number = scan_port_number(scanner);
  line.guid = scan_port_guid(scanner);
  line.peer_id = scanner.name("the id of the node at the far end");
  if (scanner.peek() == '[') line.peer_port = scan_port_number(scanner);
  line.peer_guid = scan_port_guid(scanner);
  while (scan_option(scanner, line.offer) || scan_rate(scanner, line)) continue;
  // What a line states outright counts for more than its comment.
  const auto outright = std::exchange(line.offer.stated, std::nullopt);

  const Comment comment = scan_comment(scanner);
  scanner.move_to(comment.before);
  scan_remarks(scanner, line, line.lids);
  // The far node's own record is the authority on its LID and description.
  LidRange peer_lids;
  scanner.move_to(comment.after);
  scan_remarks(scanner, line, peer_lids);
  if (outright) line.offer.stated = outright;
  return line;
}

}  // namespace madloom
