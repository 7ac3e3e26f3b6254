#pragma once

#include "madloom/survey/counter_sweep.hpp"
#include "madloom/survey/table.hpp"

namespace madloom {

/// The counters of a sweep, to be printed. The survey must outlive it.
struct CounterReport {
  const Survey& survey;
  std::vector<PortSample> samples;
  /// For rates: the same ports, read before. Otherwise empty.
  std::vector<PortSample> earlier;
  std::vector<Finding> unreachable;

  /// Notes what the discovery and the samples lack.
  CounterReport(const Survey& source, std::vector<PortSample> latest,
                std::vector<PortSample> before = {});

  /// Drops the ports that have no errors or, with rates, no new ones, unless something is unknown.
  void keep_errors();

  /// How much a counter of that sample rose. Nothing if it was reset or has stopped at its top.
  std::optional<std::uint64_t> rise(std::size_t sample, const FieldInfo& counter) const;
  std::optional<double> per_second(std::size_t sample, const FieldInfo& counter) const;
};

std::string to_table(const CounterReport& report, Table::Colour colour);
/// {"ports", "unreachable"}, in ASCII, with one entry a line.
std::string to_json(const CounterReport& report);
/// No cell is a formula to a spreadsheet.
std::string to_csv(const CounterReport& report);

}  // namespace madloom
