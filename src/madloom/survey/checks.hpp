#pragma once

#include <map>
#include <string_view>

#include "madloom/survey/counter_sweep.hpp"

namespace madloom {

/// The most that each error counter may show. It is zero unless set.
class Thresholds {
 public:
  /// Takes "N" for every counter that has none of its own, or "SymbolErrorCounter=N".
  Result<void> set(std::string_view assignment);
  std::uint64_t of(const FieldInfo& counter) const;

 private:
  std::uint64_t general_ = 0;
  std::map<std::string_view, std::uint64_t> by_name_;
};

/// What `check_fabric` tolerates, and whether it also follows the forwarding tables.
struct CheckOptions {
  Thresholds thresholds;
  bool follows_routes = false;
};

/// Links below the rate that both ends support, ports short of Active, and what did not answer.
/// It needs only the survey.
std::vector<Finding> check_cables(const Survey& survey);

/// All that is wrong with a freshly discovered fabric. It changes nothing.
Task<std::vector<Finding>> check_fabric(Surveyor& surveyor, Survey& survey, CheckOptions options);

}  // namespace madloom
