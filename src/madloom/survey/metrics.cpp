#include "madloom/survey/metrics.hpp"

#include <set>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "madloom/base/large_buffer.hpp"
#include "madloom/base/text.hpp"

namespace madloom {
namespace {

using Counters = PortCountersExtended;

struct CounterMetric {
  FieldInfo counter;
  std::string_view name;  ///< Between "madloom_port_" and "_total". Dashboards depend on these.
  unsigned scale = 1;
};

constexpr std::array<CounterMetric, 22> counter_metrics{{
    {Counters::port_xmit_data, "transmit_bytes", 4},
    {Counters::port_rcv_data, "receive_bytes", 4},
    {Counters::port_xmit_pkts, "transmit_packets"},
    {Counters::port_rcv_pkts, "receive_packets"},
    {Counters::port_unicast_xmit_pkts, "unicast_transmit_packets"},
    {Counters::port_unicast_rcv_pkts, "unicast_receive_packets"},
    {Counters::port_multicast_xmit_pkts, "multicast_transmit_packets"},
    {Counters::port_multicast_rcv_pkts, "multicast_receive_packets"},
    {Counters::symbol_error_counter, "symbol_errors"},
    {Counters::link_error_recovery_counter, "link_error_recoveries"},
    {Counters::link_downed_counter, "link_downed"},
    {Counters::port_rcv_errors, "receive_errors"},
    {Counters::port_rcv_remote_physical_errors, "receive_remote_physical_errors"},
    {Counters::port_rcv_switch_relay_errors, "receive_switch_relay_errors"},
    {Counters::port_xmit_discards, "transmit_discards"},
    {Counters::port_xmit_constraint_errors, "transmit_constraint_errors"},
    {Counters::port_rcv_constraint_errors, "receive_constraint_errors"},
    {Counters::local_link_integrity_errors, "local_link_integrity_errors"},
    {Counters::excessive_buffer_overrun_errors, "excessive_buffer_overrun_errors"},
    {Counters::vl15_dropped, "vl15_dropped"},
    {Counters::port_xmit_wait, "transmit_wait_ticks"},
    {Counters::qp1_dropped, "qp1_dropped"},
}};

std::string heading(std::string_view name, std::string_view help) {
  return fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                     name.ends_with("_total") ? "counter" : "gauge");
}

/// Series of one metric. Its heading comes with the first.
class Family {
 public:
  Family(std::string& text, std::string name, std::string_view help)
      : text_(text), name_(std::move(name)), heading_(heading(name_, help)) {}

  void add(std::string_view labels, std::string_view value) {
    text_ += heading_;
    heading_.clear();
    text_.append(name_).append(1, '{').append(labels).append("} ").append(value).push_back('\n');
  }

 private:
  std::string& text_;
  std::string name_;
  std::string heading_;
};

std::string labels_of(Guid node, unsigned port) {
  return fmt::format(FMT_COMPILE(R"(node="0x{:016x}",port="{}")"), raw(node), port);
}

void add_cables(std::string& text, const CounterReport& report,
                const std::vector<std::string>& labels) {
  const Topology& topology = report.survey.topology;
  std::vector<std::string> names;
  for (const auto& node : topology.nodes) names.push_back(in_quotes(node.description));
  Family info(text, "madloom_port_info", "Names both ends of the port's cable. Always 1.");
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const PortRef port = report.samples[index].port;
    std::string all = labels[index] + ",description=" + names[port.node];
    if (const auto peer = topology[port].peer) {
      fmt::format_to(std::back_inserter(all),
                     FMT_COMPILE(R"(,peer_node="0x{:016x}",peer_port="{}",peer_description={},)"
                                 R"(rate="{}")"),
                     raw(topology.nodes[peer->node].guid), peer->number, names[peer->node],
                     to_string(topology[port].rate));
    }
    info.add(all, "1");
  }
  Family rates(text, "madloom_port_rate_bytes_per_second", "The link's rate when discovered.");
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const Topology::Port& port = topology[report.samples[index].port];
    const auto bytes = static_cast<std::uint64_t>(gigabits_per_second(port.rate) * 1e9 / 8);
    if (port.peer) rates.add(labels[index], fmt::format_int(bytes).c_str());
  }
}

void add_counter(std::string& text, const CounterReport& report,
                 const std::vector<std::string>& labels, const CounterMetric& metric) {
  Family family(text, fmt::format("madloom_port_{}_total", metric.name),
                fmt::format("{}{}.", metric.counter.name, metric.scale == 1 ? "" : ", in bytes"));
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const auto& reading = report.samples[index].reading;
    const auto value = reading ? (*reading)[metric.counter] : std::nullopt;
    if (!value) continue;
    if (*value <= UINT64_MAX / metric.scale) {
      const fmt::format_int digits(*value * metric.scale);
      family.add(labels[index], {digits.data(), digits.size()});
    } else {
      family.add(labels[index], fmt::to_string(static_cast<double>(*value) * metric.scale));
    }
  }
}

void add_health(std::string& text, const CounterReport& report,
                const std::vector<std::string>& labels) {
  Family up(text, "madloom_port_up", "Whether the port's counters were read in this sweep.");
  for (std::size_t index = 0; index < labels.size(); ++index) {
    up.add(labels[index], report.samples[index].reading ? "1" : "0");
  }
  Family stopped(text, "madloom_port_saturated",
                 "A counter that has stopped at its largest value, and hides what follows.");
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const auto& reading = report.samples[index].reading;
    for (const CounterMetric& metric : counter_metrics) {
      if (!reading || !reading->is_saturated(metric.counter)) continue;
      stopped.add(fmt::format(R"({},counter="{}")", labels[index], metric.name), "1");
    }
  }
  std::set<std::string> places;
  for (const Finding& finding : report.unreachable) {
    if (finding.at) places.insert(labels_of(finding.at->guid, finding.at->port));
  }
  Family silent(text, "madloom_unreachable_info",
                "A port at or behind which something did not answer. Port 0 is a whole node.");
  for (const std::string& place : places) silent.add(place, "1");
  text += single_metric("madloom_unreachable", "How many things did not answer.",
                        static_cast<double>(report.unreachable.size()));
}

}  // namespace

std::string to_metrics(const CounterReport& report) {
  constexpr std::size_t usual_bytes_per_port = 2400;
  std::vector<std::string> labels;
  labels.reserve(report.samples.size());
  for (const PortSample& sample : report.samples) {
    labels.push_back(
        labels_of(report.survey.topology.nodes[sample.port.node].guid, sample.port.number));
  }
  std::string text;
  reserve_large(text, labels.size() * usual_bytes_per_port);
  add_cables(text, report, labels);
  for (const CounterMetric& metric : counter_metrics) add_counter(text, report, labels, metric);
  add_health(text, report, labels);
  return text;
}

std::string single_metric(std::string_view name, std::string_view help, double value) {
  return fmt::format("{}{} {}\n", heading(name, help), name, value);
}

}  // namespace madloom
