#include "madloom/survey/counter_sweep.hpp"

#include "madloom/base/large_buffer.hpp"
#include "madloom/survey/discovery.hpp"
#include "madloom/topology/comparison.hpp"

namespace madloom {
namespace {

using Samples = std::span<PortSample>;

/// Splits the samples into runs that one agent answers for.
template <class Sample>
std::vector<std::span<Sample>> by_end_port(const Topology& topology, std::span<Sample> samples) {
  std::vector<std::span<Sample>> runs;
  while (!samples.empty()) {
    const PortRef end_port = end_port_of(topology, samples.front().port);
    const auto next = std::ranges::find_if(
        samples, [&](Sample& sample) { return end_port_of(topology, sample.port) != end_port; });
    runs.push_back(samples.first(next - samples.begin()));
    samples = samples.subspan(runs.back().size());
  }
  return runs;
}

Result<void> check_local_port(Requester& requester) {
  const auto status = requester.port_status(Duration::zero());
  if (!status) return fail(status.error());
  const PortStatus& port = **status;
  if (port.link_layer == LinkLayer::infiniband && port.state == PortState::active &&
      port.lid != Lid{}) {
    return {};
  }
  const std::string_view why =
      port.link_layer != LinkLayer::infiniband ? "is not an InfiniBand port"
      : port.state == PortState::down
          ? "is down: check its cable"
          : "is not Active, and counters are read by LID: is a subnet manager running?";
  return fail(std::errc::network_unreachable, "{} port {} {}", port.adapter_name, port.number, why);
}

class CounterSweep {
 public:
  CounterSweep(Surveyor& surveyor, const Topology& topology, Lids lids)
      : surveyor_(surveyor), topology_(topology), lids_(lids), holders_(raw(permissive_lid) + 1) {
    for (const auto& node : topology.nodes) {
      for (const auto& port : node.ports) {
        for (unsigned path = 0; port.lid != Lid{} && path < 1U << port.lmc; ++path) {
          ++holders_[(raw(port.lid) + path) % holders_.size()];
        }
      }
    }
  }

  Task<> read_agent(Samples samples) {
    Surveyor::Lane lane;
    const PortRef end_port = end_port_of(topology_, samples.front().port);
    if (const auto right = co_await check_lid(lane, end_port); !right) {
      for (PortSample& sample : samples) sample.reading = fail(right.error());
      co_return;
    }
    auto all = for_each(surveyor_.requester(), samples, lane.width, [&](PortSample& sample) {
      return read_port(lane, topology_[end_port], sample);
    });
    co_await all;
  }

 private:
  Task<Result<void>> check_lid(Surveyor::Lane& lane, PortRef end_port) {
    const Lid lid = topology_[end_port].lid;
    if (lid == Lid{} || lid > max_unicast_lid) co_return fail(wrong_lid, "no LID is known for it");
    if (lids_ == Lids::fresh && holders_[raw(lid)] == 1) co_return Result<void>();
    const auto info = co_await surveyor_.identify(lane, topology_[end_port]);
    if (!info) co_return fail(info.error());
    if ((*info)[NodeInfo::node_guid] == topology_.nodes[end_port.node].guid &&
        (end_port.number == 0 || (*info)[NodeInfo::local_port_num] == end_port.number)) {
      co_return Result<void>();
    }
    co_return fail(wrong_lid, "its LID, {}, leads to port {}", raw(lid),
                   to_string((*info)[NodeInfo::port_guid]));
  }

  Task<> read_port(Surveyor::Lane& lane, const Topology::Port& end_port, PortSample& sample) {
    sample.reading = co_await surveyor_.read(lane, end_port, sample.port.number);
    sample.time = surveyor_.requester().now();
  }

  Surveyor& surveyor_;
  const Topology& topology_;
  Lids lids_;
  std::vector<unsigned> holders_;  // By LID.
};

/// Returns whether any has changed. A port that did not tell its LID keeps the old one.
bool take_lids(Topology& old, const Survey& fresh) {
  const auto places = match_nodes(old, fresh.topology);
  bool has_changed = false;
  for (NodeIndex index = 0; index < old.nodes.size(); ++index) {
    if (!places[index]) continue;
    auto& ports = old.nodes[index].ports;
    const std::size_t count = std::min(ports.size(), fresh.details[*places[index]].size());
    for (PortRef port{*places[index], 0}; port.number < count; ++port.number) {
      if (!fresh[port].info) continue;
      const Topology::Port& now = fresh.topology[port];
      has_changed |= std::exchange(ports[port.number].lid, now.lid) != now.lid;
      has_changed |= std::exchange(ports[port.number].lmc, now.lmc) != now.lmc;
    }
  }
  return has_changed;
}

/// An old LID leads to another port, or to none.
bool may_have_moved(const PortSample& sample) {
  return !sample.reading && (sample.reading.error().code == wrong_lid ||
                             sample.reading.error().code == std::errc::timed_out);
}

Task<> reset_agent(Surveyor& surveyor, const Topology& topology,
                   std::span<const PortSample> samples, std::vector<Finding>& failures) {
  Surveyor::Lane lane;
  for (const PortSample& sample : samples) {
    if (!sample.reading) continue;
    const auto& end_port = topology[end_port_of(topology, sample.port)];
    if (const auto done = co_await surveyor.reset(lane, end_port, sample.port.number); !done) {
      failures.push_back(
          finding_at("unreachable", topology, sample.port, "not reset: " + done.error().message));
    }
  }
}

}  // namespace

Task<Result<std::vector<PortSample>>> read_counters(Surveyor& surveyor, const Topology& topology,
                                                    std::vector<PortRef> ports, Lids lids) {
  if (auto usable = check_local_port(surveyor.requester()); !usable) co_return fail(usable.error());
  if (lids == Lids::fresh) surveyor.forget_nodes();
  std::vector<PortSample> samples;
  reserve_large(samples, ports.size());
  for (const PortRef port : ports) samples.push_back({port});
  CounterSweep sweep(surveyor, topology, lids);
  std::vector<Samples> agents = by_end_port(topology, Samples(samples));
  auto all = for_each(surveyor.requester(), agents, nodes_at_once,
                      [&](Samples agent) { return sweep.read_agent(agent); });
  co_await all;
  co_return samples;
}

Task<Result<std::vector<PortSample>>> read_counters_again(Surveyor& surveyor, Survey& survey) {
  const std::vector<PortRef> ports = survey.connected_ports();
  auto samples = co_await read_counters(surveyor, survey.topology, ports, Lids::old);
  if (!samples || std::ranges::none_of(*samples, may_have_moved)) co_return samples;
  const auto fresh = co_await discover(surveyor);
  if (!fresh) co_return fail(fresh.error());
  if (!take_lids(survey.topology, *fresh)) co_return samples;
  surveyor.forget_nodes();
  co_return co_await read_counters(surveyor, survey.topology, ports, Lids::old);
}

Task<std::vector<Finding>> reset_counters(Surveyor& surveyor, const Topology& topology,
                                          std::span<const PortSample> samples) {
  std::vector<Finding> failures;
  auto agents = by_end_port(topology, samples);
  auto all = for_each(surveyor.requester(), agents, nodes_at_once,
                      [&](auto agent) { return reset_agent(surveyor, topology, agent, failures); });
  co_await all;
  co_return failures;
}

std::vector<Finding> unread_ports(const Topology& topology, std::span<const PortSample> samples) {
  std::vector<Finding> findings;
  const auto is_read = [](const PortSample& sample) { return sample.reading.has_value(); };
  for (const auto agent : by_end_port(topology, samples)) {
    const bool is_whole_switch = agent.size() > 1 && std::ranges::none_of(agent, is_read);
    for (const PortSample& sample : is_whole_switch ? agent.first(1) : agent) {
      if (sample.reading) continue;
      const PortRef port{sample.port.node, is_whole_switch ? 0 : sample.port.number};
      findings.push_back(finding_at("unreachable", topology, port,
                                    "no counters: " + sample.reading.error().message));
    }
  }
  return findings;
}

std::span<const FieldInfo> error_counters() {
  static const std::vector<FieldInfo> counters = [] {
    std::vector<FieldInfo> found;
    for (const FieldInfo& counter : PortReading::counters()) {
      if (counter.range.offset >= PortCountersExtended::symbol_error_counter.range.offset &&
          counter.name != PortCountersExtended::port_xmit_wait.name) {
        found.push_back(counter);
      }
    }
    return found;
  }();
  return counters;
}

std::string describe_errors(const PortReading& reading) {
  std::string text;
  for (const FieldInfo& counter : error_counters()) {
    if (const std::uint64_t value = reading[counter].value_or(0); value != 0) {
      text += fmt::format("{}{}={}{}", text.empty() ? "" : " ", counter.name, value,
                          reading.is_saturated(counter) ? "+" : "");
    }
  }
  return text;
}

}  // namespace madloom
