#pragma once

#include <string>
#include <string_view>

#include "madloom/survey/counter_report.hpp"

namespace madloom {

/// The counters in Prometheus's text format. A counter's labels are only its node's GUID and its
/// port, so its series lasts through renaming and recabling; `madloom_port_info` has the rest.
std::string to_metrics(const CounterReport& report);

/// A metric of one series. It is a counter if its name ends in "_total", else a gauge.
std::string single_metric(std::string_view name, std::string_view help, double value);

}  // namespace madloom
