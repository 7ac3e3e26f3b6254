#include "madloom/topology/stray_lines.hpp"

#include "madloom/topology/line_kinds.hpp"
#include "madloom/topology/ports_report.hpp"
#include "madloom/topology/scanner.hpp"
#include "madloom/topology/terminal_log.hpp"

namespace madloom {
namespace {

constexpr std::size_t max_named_strays = 10;
/// Longer than any line of ibnetdiscover's. It bounds the work for each stray line.
constexpr std::size_t longest_wrapped_bytes = 300;

/// `"NAME"`, `"NAME" lid 4 ...`, `"NAME" base port 0 ...` or `lid 4 lmc 0 ...`.
bool is_remark_of_ibnetdiscover(std::string_view remark) {
  Scanner scanner(remark);
  if (scanner.peek() != '"') {
    return scanner.word() == "lid" && !scanner.digits().empty() &&
           (scanner.at_end() || scanner.word() == "lmc");
  }
  scanner.move_to(remark.substr(remark.rfind('"') + 1));
  return scanner.at_end() || is_one_of(scanner.word(), {"lid", "base", "enhanced"});
}

}  // namespace

Result<void> StrayLines::take(std::string_view line, Place place) {
  if (is_log_message(line) || is_group_heading(line)) return {};
  if (auto whole = check_for_wrapping(line, place); !whole) return whole;
  if (resembles_topology(line)) return refuse_damaged(line, place);
  // These have a cap of their own, so that a long banner cannot crowd out other warnings.
  if (++skipped_count_ <= max_named_strays) {
    draft_.topology().warnings.push_back(
        fmt::format("{}: skipped {}", draft_.location(place), quote(line)));
  }
  return {};
}

// A line that was wrapped just before its '#' leaves what looks like a comment of its own.
Result<void> StrayLines::take_comment(std::string_view line, Place place) {
  if (followed_.find('#') == npos && is_remark_of_ibnetdiscover(line.substr(1))) {
    return check_for_wrapping(line, place);
  }
  follow({});
  return {};
}

Result<void> StrayLines::take_typed(std::string_view typed, Place place) const {
  const bool is_topology = is_port_line(typed) || type_of_node_line(typed) ||
                           PortsReport::is_port_line(typed) ||
                           Scanner(typed).word().find("id=0x") != npos;
  return is_topology ? refuse_damaged(typed, place) : Result<void>();
}

void StrayLines::finish() {
  if (skipped_count_ <= max_named_strays) return;
  draft_.topology().warnings.push_back(fmt::format("{}: skipped {} more lines", draft_.location({}),
                                                   skipped_count_ - max_named_strays));
}

Result<void> StrayLines::check_for_wrapping(std::string_view line, Place place) {
  if (followed_.size() + rest_.size() + line.size() > longest_wrapped_bytes) follow({});
  if (followed_.empty()) return {};
  const std::string unbroken = rest_ + std::string(line);
  rest_.append(rest_.empty() ? "" : " ").append(line);
  if (!is_wrapped_part_of(followed_, rest_) && !is_wrapped_part_of(followed_, unbroken)) return {};
  return draft_.refuse(place, "{} seems to belong to the line above; were long lines wrapped?",
                       quote(line));
}

Failure StrayLines::refuse_damaged(std::string_view line, Place place) const {
  return draft_.refuse(place, "cannot read {}, which looks like part of a topology", quote(line));
}

}  // namespace madloom
