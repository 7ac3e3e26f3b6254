#pragma once

#include <functional>
#include <span>

#include "madloom/cli/tool.hpp"
#include "madloom/survey/surveyor.hpp"
#include "madloom/survey/table.hpp"
#include "madloom/topology/finding.hpp"
#include "madloom/topology/name_map.hpp"

// What the commands that sweep a fabric have in common.
namespace madloom::cli {

struct SweepSettings {
  ToolOptions tool;
  SweepOptions sweep;
  NameMap names;
};

/// Declares --node-name-map, which reads its file at once.
void add_name_map_option(Command& command, NameMap& names);

/// Declares that, the options of every tool, --window and --m-key.
void add_sweep_options(Command& command, SweepSettings& settings,
                       const std::vector<std::string>& formats = {"text", "json"});

/// Takes a time such as "10", "0.5s", "500ms" or "5m". A bare number means seconds.
Command::Parser time_parser(Duration& value);

/// An open port to sweep from.
class Sweeper {
 public:
  Sweeper(Requester& requester, const SweepSettings& settings);

  /// Blocks until the task is done, with a progress line if standard error is a terminal.
  template <class T>
  typename AsResult<T>::Type run(std::string_view activity, Task<T> task) {
    TaskGroup progress(surveyor.requester());
    progress.spawn(show_progress(activity));
    return surveyor.requester().run(std::move(task));
  }

  /// With the user's names.
  Result<Survey> discover();

  Surveyor surveyor;

 private:
  Task<> show_progress(std::string_view activity);

  const NameMap& names_;
};

/// As `with_client`.
int with_sweeper(const SweepSettings& settings, const std::function<int(Sweeper&)>& work);

/// Shows the reader's warnings, and applies the names.
Result<Topology> load_saved(const std::string& source, const NameMap& names);

Table::Colour output_colour();

/// Names each finding on stderr, and returns the exit status that they call for.
int warn_of(std::span<const Finding> findings);

/// Prints findings as a command's data, or for text `all_clear` on stderr if there are none.
int print_findings(std::span<const Finding> findings, std::string_view format,
                   std::string_view all_clear);

}  // namespace madloom::cli
