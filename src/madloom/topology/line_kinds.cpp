#include "madloom/topology/line_kinds.hpp"

#include <array>

#include "madloom/topology/record_lines.hpp"

namespace madloom {
namespace {

std::optional<NodeType> type_of_record(std::string_view word) {
  if (is_one_of(word, {"Ca", "Hca"})) return NodeType::adapter;
  if (is_one_of(word, {"Switch"})) return NodeType::switch_node;
  if (is_one_of(word, {"Rt", "Router"})) return NodeType::router;
  return std::nullopt;
}

bool ends_in_quoted_name(Scanner& scanner) {
  if (scanner.peek() != '"') return false;
  scanner.name("a name");
  return scanner.at_end_or_comment();
}

bool node_line_gains(Scanner& before, Scanner& after) {
  before.letters();
  after.letters();
  const NodeLine was = scan_node_line(before);
  const NodeLine is = scan_node_line(after);
  const bool gains_description = is.description && !was.description;
  return after.ok() && (gains_description || is.enhanced_port0 > was.enhanced_port0 ||
                        is.lids.base > was.lids.base || is.lids.lmc > was.lids.lmc);
}

bool port_line_gains(Scanner& before, Scanner& after) {
  before.accept('@');
  after.accept('@');
  const PortLine was = scan_port_line(before, {});
  const PortLine is = scan_port_line(after, {});
  const bool gains_rate = is.offer != was.offer && is.offer != RateOffer{};
  return after.ok() && (gains_rate || is.lids.base > was.lids.base || is.lids.lmc > was.lids.lmc);
}

}  // namespace

std::optional<NodeType> type_of_node_line(std::string_view line) {
  Scanner scanner(line);
  const auto type = type_of_record(scanner.letters());
  if (!type || scanner.peek() == '"') return type;
  // Without quotes, "switch1#" or "ca01:~" is the name of a host.
  const bool is_spaced = !scanner.at_end() && line[line.size() - scanner.rest().size() - 1] <= ' ';
  scanner.accept('-');
  if (scanner.alphanumerics().find_first_of("0123456789") != 0) return std::nullopt;
  return is_spaced || scanner.peek() == '"' || scanner.peek() == '\'' ? type : std::nullopt;
}

std::optional<NodeType> type_of_guid_setting(std::string_view key) {
  if (is_one_of(key, {"caguid", "caguids", "hcaguid", "hcaguids"})) return NodeType::adapter;
  if (is_one_of(key, {"switchguid", "switchguids"})) return NodeType::switch_node;
  if (is_one_of(key, {"rtguid", "rtguids"})) return NodeType::router;
  return std::nullopt;
}

bool is_port_line(std::string_view line) {
  Scanner scanner(line);
  scanner.accept('@');
  if (!scanner.accept('[') || scanner.digits().empty()) return false;
  if (scanner.at_end()) return true;
  if (!scanner.accept(']') || scanner.accept('+') || scanner.accept('-')) return false;
  // tmux's status line is "[0] 0:bash*".
  return scanner.digits().empty() || (!scanner.at_end() && scanner.peek() != ':');
}

bool is_group_heading(std::string_view line) {
  return is_one_of(Scanner(line).word(), {"Chassis", "Non-Chassis", "Hostname:"});
}

bool resembles_topology(std::string_view line) {
  for (const std::string_view mark : {"\"[", "id=0x", " ( '"}) {
    if (line.find(mark) != npos) return true;
  }
  Scanner scanner(line);
  const std::string_view word = scanner.letters();
  if (word.empty()) return false;
  if (type_of_guid_setting(word) || is_one_of(word, {"vendid", "devid", "sysimgguid"})) return true;
  if (is_one_of(word.substr(0, 7), {"include"})) return scanner.peek() == '.';
  if (scanner.accept('=')) {
    return Scanner::is_digit(scanner.peek()) && !scanner.word().empty() &&
           scanner.at_end_or_comment();
  }
  if (type_of_record(word)) {
    scanner.accept(':');
    scanner.alphanumerics();
  } else if (!scanner.digits().empty()) {
    return scanner.peek() == '"';
  }
  return ends_in_quoted_name(scanner);
}

bool is_wrapped_part_of(std::string_view line, std::string_view rest) {
  return std::ranges::any_of(std::array{"", " "}, [&](const char* joint) {
    const std::string whole = fmt::format("{}{}{}", line, joint, rest);
    Scanner before(line);
    Scanner after(whole);
    return is_port_line(line) ? port_line_gains(before, after) : node_line_gains(before, after);
  });
}

}  // namespace madloom
