#include "madloom/cli/findings.hpp"

#include "madloom/cli/terminal.hpp"
#include "madloom/cli/tool.hpp"

namespace madloom::cli {

int warn_of(std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    report({{}, fmt::format("{}: {}", finding.kind, to_string(finding))});
  }
  return findings.empty() ? exit_clean : exit_incomplete;
}

int print_findings(std::span<const Finding> findings, std::string_view format,
                   std::string_view all_clear) {
  const int status = findings.empty() ? exit_clean : exit_incomplete;
  if (format == "json") {
    return print_data(fmt::format("{{\n  \"findings\": {}\n}}\n", to_json(findings)), status);
  }
  if (findings.empty()) return report({{}, std::string(all_clear)}, status);
  Table table({{.heading = "FINDING", .is_alarming = true}, {"WHERE AND WHAT"}});
  for (const Finding& finding : findings) table << finding.kind << to_string(finding);
  return print_data(table.text(output_colour()), status);
}

}  // namespace madloom::cli
