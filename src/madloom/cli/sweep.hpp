#pragma once

#include <functional>

#include "madloom/cli/tool.hpp"
#include "madloom/survey/surveyor.hpp"
#include "madloom/topology/name_map.hpp"

// What the commands that sweep a fabric have in common.
namespace madloom::cli {

struct SweepSettings {
  ToolOptions tool;
  SweepOptions sweep;
  NameMap names;
};

/// Declares --node-name-map, the options of every tool, --window and --m-key.
void add_sweep_options(Command& command, SweepSettings& settings,
                       const std::vector<std::string>& formats = {"text", "json"});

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
  Result<Survey> discover_route(Lid from, Lid to);

  Surveyor surveyor;

 private:
  Result<Survey> named(Task<Result<Survey>> discovery);
  Task<> show_progress(std::string_view activity);

  const NameMap& names_;
};

/// As `with_client`.
int with_sweeper(const SweepSettings& settings, const std::function<int(Sweeper&)>& work);

}  // namespace madloom::cli
