#include "madloom/survey/checks.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include "madloom/base/text.hpp"
#include "madloom/survey/forwarding.hpp"

namespace madloom {
namespace {

/// The ports that hold a LID and have said so.
std::vector<PortRef> end_ports(const Survey& survey) {
  std::vector<PortRef> ports;
  for (NodeIndex node = 0; node < survey.details.size(); ++node) {
    for (PortRef port{node, 0}; port.number < survey.details[node].size(); ++port.number) {
      if (survey[port].info && end_port_of(survey.topology, port) == port) ports.push_back(port);
    }
  }
  return ports;
}

PortState state_of(const Survey& survey, PortRef port) {
  return survey[port].info ? (*survey[port].info)[PortInfo::port_state] : PortState::no_change;
}

bool is_short_of_active(PortState state) {
  return state == PortState::init || state == PortState::armed;
}

/// The best rate that two ports have in common, by what they support or by what is enabled.
std::optional<LinkRate> best_rate(const Survey& survey, PortRef near, PortRef far,
                                  const decltype(PortInfo::link_width_supported)& widths,
                                  SpeedBits (*speeds)(const PortInfo&)) {
  const auto speeds_of = [&](PortRef port) {
    SpeedBits bits = survey.vouched_for(port, speeds(*survey[port].info));
    bits.fdr10 = survey[port].supports_fdr10;
    return bits;
  };
  const auto width = widest_of((*survey[near].info)[widths] & (*survey[far].info)[widths]);
  const auto speed = fastest_of(speeds_of(near) & speeds_of(far));
  return width && speed ? std::optional(LinkRate{*width, *speed}) : std::nullopt;
}

std::optional<Finding> check_rate(const Survey& survey, PortRef near, PortRef far) {
  if (!survey[near].info || !survey[far].info) return std::nullopt;
  const LinkRate active = survey.topology[near].rate;
  const auto best = best_rate(survey, near, far, PortInfo::link_width_supported, supported_speeds);
  if (!best || (active.width >= best->width && active.speed >= best->speed)) return std::nullopt;
  const bool is_by_choice =
      best_rate(survey, near, far, PortInfo::link_width_enabled, enabled_speeds) == active;
  return finding_at("degraded-link", survey.topology, near,
                    fmt::format("runs at {}, and both ends support {}{}", to_string(active),
                                to_string(*best), is_by_choice ? ", which is not enabled" : ""));
}

std::optional<Finding> check_state(const Survey& survey, PortRef port) {
  const auto& info = survey[port].info;
  const auto peer = survey.topology[port].peer;
  const PortState state = state_of(survey, port);
  std::string problem;
  if (peer && (is_short_of_active(state) || is_short_of_active(state_of(survey, *peer)))) {
    const auto name = [&](PortRef end) {
      return survey[end].info ? to_string(state_of(survey, end)) : "unknown";
    };
    problem = fmt::format("its ends are {} and {}", name(port), name(*peer));
  } else if (is_short_of_active(state)) {
    problem = fmt::format("it is {}", to_string(state));
  } else if (info && state == PortState::down &&
             (*info)[PortInfo::physical_state] >= PhysicalState::training) {
    problem = "it sees a peer, and the link does not come up";
  } else {
    return std::nullopt;
  }
  return finding_at("not-active", survey.topology, port, problem);
}

bool is_unconfigured(const Survey& survey) {
  const auto ports = survey.connected_ports();
  return !ports.empty() && std::ranges::none_of(ports, [&](PortRef port) {
    return state_of(survey, port) > PortState::init;
  });
}

std::vector<Finding> check_addresses(const Survey& survey) {
  const Topology& topology = survey.topology;
  std::vector<Finding> findings;
  tsl::robin_map<std::uint32_t, PortRef> by_lid;
  for (const PortRef port : end_ports(survey)) {
    const Topology::Port& own = topology[port];
    if (own.lid == Lid{} || own.lid > max_unicast_lid) {
      if (port.number != 0 && state_of(survey, port) != PortState::active) continue;
      findings.push_back(finding_at("no-lid", topology, port, "has no LID"));
      continue;
    }
    bool has_clashed = false;
    for (std::uint32_t lid = raw(own.lid); lid < raw(own.lid) + (1U << own.lmc); ++lid) {
      const auto [holder, is_new] = by_lid.try_emplace(lid, port);
      if (is_new || std::exchange(has_clashed, true)) continue;
      findings.push_back(finding_at("duplicate-lid", topology, port,
                                    fmt::format("has LID {}, and so has {}", lid,
                                                to_string(site_of(topology, holder->second)))));
    }
  }
  return findings;
}

Task<Result<SmInfo>> ask_manager(Surveyor& surveyor, Survey& survey, PortRef port) {
  Surveyor::Lane lane;
  auto asking = surveyor.get<SmInfo>(survey, fixed(lane), way_to(survey.topology, port));
  co_return co_await asking;
}

Task<std::vector<Finding>> check_managers(Surveyor& surveyor, Survey& survey) {
  std::vector<PortRef> ports = end_ports(survey);
  std::erase_if(ports, [&](PortRef port) {
    return ((*survey[port].info)[PortInfo::capability_mask] & port_capability::is_sm) == 0;
  });
  auto asking = collect(surveyor.requester(), ports, nodes_at_once,
                        [&](PortRef port) { return ask_manager(surveyor, survey, port); });
  const auto infos = co_await asking;

  std::vector<Finding> findings;
  std::vector<Finding> masters;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const auto& info = infos[index];
    if (!info) {
      findings.push_back(finding_at("unreachable", survey.topology, ports[index],
                                    "its subnet manager: " + info.error().message));
    } else if ((*info)[SmInfo::sm_state] == SmState::master) {
      masters.push_back(
          finding_at("several-masters", survey.topology, ports[index],
                     fmt::format("is one of several master subnet managers, with priority {}",
                                 (*info)[SmInfo::priority])));
    }
  }
  if (masters.size() > 1)
    append(findings, std::move(masters));
  else if (masters.empty()) {
    findings.push_back({.kind = "no-master",
                        .message = ports.empty() ? "no port runs a subnet manager"
                                                 : "no subnet manager answers as master"});
    if (!ports.empty()) findings.back().at = site_of(survey.topology, ports.front());
  }
  co_return findings;
}

/// A link that errors have brought down shows them only in a switch's port that has no cable now.
std::vector<PortRef> ports_to_count(const Survey& survey) {
  std::vector<PortRef> ports = survey.connected_ports();
  // An adapter's port that is not Active cannot answer, and has its finding already.
  std::erase_if(ports, [&](PortRef port) {
    return !survey.topology.nodes[port.node].is_switch() &&
           is_short_of_active(state_of(survey, port));
  });
  for (NodeIndex node = 0; node < survey.details.size(); ++node) {
    if (!survey.topology.nodes[node].is_switch()) continue;
    for (PortRef port{node, 1}; port.number < survey.details[node].size(); ++port.number) {
      if (state_of(survey, port) == PortState::down) ports.push_back(port);
    }
  }
  return in_order(std::move(ports));
}

std::vector<Finding> check_errors(const Survey& survey, std::span<const PortSample> samples,
                                  const Thresholds& thresholds) {
  const Topology& topology = survey.topology;
  std::vector<Finding> findings = unread_ports(topology, samples);
  for (const PortSample& sample : samples) {
    if (!sample.reading) continue;
    const auto is_over = [&](const FieldInfo& counter) {
      const std::uint64_t value = (*sample.reading)[counter].value_or(0);
      return value > 0 && (value > thresholds.of(counter) || sample.reading->is_saturated(counter));
    };
    if (std::ranges::none_of(error_counters(), is_over)) continue;
    const bool is_down = state_of(survey, sample.port) == PortState::down;
    findings.push_back(
        finding_at("errors", topology, sample.port,
                   (is_down ? "is down, with " : "") + describe_errors(*sample.reading)));
  }
  return findings;
}

}  // namespace

Result<void> Thresholds::set(std::string_view assignment) {
  const std::size_t sign = assignment.find('=');
  const auto most = parse_number(trim(assignment.substr(sign + 1)));
  if (!most) {
    return fail(std::errc::invalid_argument, "expected N or COUNTER=N, not \"{}\"",
                printable(assignment));
  }
  if (sign == std::string_view::npos) {
    general_ = *most;
    return {};
  }
  const std::string_view name = trim(assignment.substr(0, sign));
  std::vector<std::string_view> names;
  for (const FieldInfo& counter : error_counters()) {
    names.push_back(counter.name);
    if (!equal_ignoring_case(counter.name, name)) continue;
    by_name_[counter.name] = *most;
    return {};
  }
  return fail(std::errc::invalid_argument, "\"{}\" is none of {}", printable(name),
              fmt::join(names, ", "));
}

std::uint64_t Thresholds::of(const FieldInfo& counter) const {
  const auto own = by_name_.find(counter.name);
  return own == by_name_.end() ? general_ : own->second;
}

std::vector<Finding> check_cables(const Survey& survey) {
  std::vector<Finding> findings = findings_of(survey.topology, survey.unreachable);
  // Then every cable is in Init, and a line for each would bury the rest.
  const bool lacks_manager = is_unconfigured(survey);
  if (lacks_manager) {
    findings.push_back(
        {.kind = "not-active", .message = "no port is past Init: is a subnet manager running?"});
  }
  if (survey.details.empty()) return findings;
  const auto add_state = [&](PortRef port) {
    if (auto stuck = lacks_manager ? std::nullopt : check_state(survey, port)) {
      findings.push_back(std::move(*stuck));
    }
  };
  for (const Cable& cable : cables_of(survey.topology)) {
    if (auto slow = check_rate(survey, cable.near, cable.far)) findings.push_back(std::move(*slow));
    add_state(cable.near);
  }
  for (NodeIndex node = 0; node < survey.details.size(); ++node) {
    for (PortRef port{node, 1}; port.number < survey.details[node].size(); ++port.number) {
      if (!survey.topology[port].peer) add_state(port);
    }
  }
  return findings;
}

Task<std::vector<Finding>> check_fabric(Surveyor& surveyor, Survey& survey, CheckOptions options) {
  std::vector<Finding> findings = co_await check_managers(surveyor, survey);
  append(findings, check_cables(survey));
  std::vector<Finding> addresses = check_addresses(survey);
  if (is_unconfigured(survey)) {
    std::erase_if(addresses, [](const Finding& finding) { return finding.kind == "no-lid"; });
    append(findings, std::move(addresses));
    findings.push_back(
        {.kind = "not-checked", .message = "counters and routes need a configured fabric"});
    co_return findings;
  }
  append(findings, std::move(addresses));

  const std::vector<PortRef> ports = ports_to_count(survey);
  if (const auto samples = co_await read_counters(surveyor, survey.topology, ports, Lids::fresh)) {
    append(findings, check_errors(survey, *samples, options.thresholds));
  } else {
    findings.push_back(
        {.kind = "not-checked", .message = "no counters: " + samples.error().message});
  }
  if (options.follows_routes) {
    auto routes = co_await check_routes(surveyor, survey);
    append(findings, std::move(routes));
  }
  co_return findings;
}

}  // namespace madloom
