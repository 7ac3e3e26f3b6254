#include "madloom/cli/inputs.hpp"

#include "madloom/base/duration_text.hpp"
#include "madloom/base/text.hpp"
#include "madloom/topology/load.hpp"

namespace madloom::cli {
namespace {

void show_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) report({{}, "warning: " + warning});
}

}  // namespace

void add_name_map_option(Command& command, NameMap& names) {
  const auto load = [&names](const std::string& path) -> Result<void> {
    auto loaded = load_name_map(path);
    if (!loaded) return fail(loaded.error());
    names = std::move(*loaded);
    show_warnings(names.warnings);
    return {};
  };
  command.option("--node-name-map", "FILE", load, "names for nodes, in lines of GUID \"NAME\"");
}

Command::Parser time_parser(Duration& value) {
  return [&value](const std::string& text) -> Result<void> {
    using namespace std::chrono_literals;
    if (const auto time = parse_duration(text, 1s, 24h * 365); time && *time >= 1ms) {
      value = *time;
      return {};
    }
    return fail(std::errc::invalid_argument,
                "expected a time from 1 ms to a year, such as 10, 500ms or 5m, not \"{}\"",
                printable(text));
  };
}

Result<Topology> load_saved(const std::string& source, const NameMap& names) {
  auto topology = load_topology(source);
  if (!topology) return topology;
  show_warnings(topology->warnings);
  names.apply_to(*topology);
  return topology;
}

}  // namespace madloom::cli
