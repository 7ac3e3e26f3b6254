#pragma once

#include <span>
#include <vector>

#include "madloom/survey/surveyor.hpp"
#include "madloom/topology/finding.hpp"

namespace madloom {

/// One port's counters, or why they could not be read.
struct PortSample {
  PortRef port;
  Result<PortReading> reading;
  TimePoint time;
};

/// Whether a topology's LIDs were just read from the fabric. An old one may be another node's by
/// now, so each is then checked with an SMP before its counters are believed.
enum class Lids : std::uint8_t { fresh, old };

/// The code of a sample whose port has no LID, or whose LID leads to another port.
inline constexpr std::errc wrong_lid = std::errc::address_not_available;

/// A sample for each of the ports, in their order. Ports of one node should be side by side.
/// It fails only if the local port cannot send by LID.
Task<Result<std::vector<PortSample>>> read_counters(Surveyor& surveyor, const Topology& topology,
                                                    std::vector<PortRef> ports, Lids lids);

/// Every connected port of a topology that is not fresh. If a LID leads to another port or gets no
/// answer, it learns the present ones by a discovery.
Task<Result<std::vector<PortSample>>> read_counters_again(Surveyor& surveyor, Survey& survey);

/// Zeroes the counters of the samples that were read, and gives what failed.
Task<std::vector<Finding>> reset_counters(Surveyor& surveyor, const Topology& topology,
                                          std::span<const PortSample> samples);

/// One for each port that was not read, or one for its node if that holds for all of its ports.
std::vector<Finding> unread_ports(const Topology& topology, std::span<const PortSample> samples);

/// The counters that a sound link leaves at zero. PortXmitWait is not one: it shows congestion.
std::span<const FieldInfo> error_counters();

/// "SymbolErrorCounter=5 LinkDownedCounter=255+", of those that are not zero. The sign marks a
/// counter that has stopped at its largest value.
std::string describe_errors(const PortReading& reading);

}  // namespace madloom
