#include "madloom/survey/counter_report.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "madloom/base/large_buffer.hpp"
#include "madloom/base/text.hpp"

namespace madloom {
namespace {

using Counters = PortCountersExtended;

constexpr const char* silent_peer = "the peer is unreachable";

void append_number(std::string& text, std::uint64_t number) {
  const fmt::format_int digits(number);
  text.append(digits.data(), digits.size());
}

/// Texts made once for each node, since every port repeats two of them.
template <class Make>
std::vector<std::string> for_nodes(const Topology& topology, Make make) {
  std::vector<std::string> texts;
  texts.reserve(topology.nodes.size());
  for (const auto& node : topology.nodes) texts.push_back(make(node));
  return texts;
}

std::string in_si_units(double value, std::string_view unit) {
  constexpr std::array<std::string_view, 7> prefixes{"", "k", "M", "G", "T", "P", "E"};
  std::size_t power = 0;
  for (; value >= 999.95 && power + 1 < prefixes.size(); ++power) value /= 1000;
  return fmt::format("{:.{}f} {}{}", value, power == 0 ? 0 : 1, prefixes[power], unit);
}

std::string new_errors(const CounterReport& report, std::size_t index) {
  const PortReading& reading = *report.samples[index].reading;
  if (report.earlier.empty()) return describe_errors(reading);
  std::string text;
  for (const FieldInfo& counter : error_counters()) {
    const auto rise = report.rise(index, counter);
    // Where the rise is unknown, any count may be new.
    if (rise.value_or(reading[counter].value_or(0)) == 0) continue;
    text += fmt::format("{}{}+{}", text.empty() ? "" : " ", counter.name,
                        rise ? std::to_string(*rise) : "?");
  }
  return text;
}

std::string data_cell(const CounterReport& report, std::size_t index, const FieldInfo& counter) {
  constexpr double bytes_per_unit = 4;
  const PortReading& reading = *report.samples[index].reading;
  if (report.earlier.empty()) {
    const double bytes = bytes_per_unit * static_cast<double>(reading[counter].value_or(0));
    return in_si_units(bytes, reading.is_saturated(counter) ? "B+" : "B");
  }
  const auto rate = report.per_second(index, counter);
  return rate ? in_si_units(8 * bytes_per_unit * *rate, "b/s") : "?";
}

std::string wait_cell(const CounterReport& report, std::size_t index) {
  const PortReading& reading = *report.samples[index].reading;
  const auto ticks = reading[Counters::port_xmit_wait];
  if (!ticks) return "-";
  if (report.earlier.empty()) {
    return std::to_string(*ticks) + (reading.is_saturated(Counters::port_xmit_wait) ? "+" : "");
  }
  const auto rate = report.per_second(index, Counters::port_xmit_wait);
  return rate ? fmt::format("{:.0f}/s", *rate) : "?";
}

std::string saturated_counters(const PortReading& reading, std::string_view quote,
                               std::string_view separator) {
  std::string text;
  for (const FieldInfo& counter : PortReading::counters()) {
    if (!reading.is_saturated(counter)) continue;
    text += fmt::format("{0}{1}{2}{1}", text.empty() ? "" : separator, quote, counter.name);
  }
  return text;
}

std::string csv_cell(std::string_view text) {
  // A spreadsheet runs a cell that starts with one of these, and shows one after an apostrophe.
  // Some split a line at semicolons, so the same holds after one of those.
  std::string cell = "\"";
  bool may_start_cell = true;
  for (const char c : printable(text)) {
    if (may_start_cell && std::string_view("=+-@").find(c) != std::string_view::npos) cell += '\'';
    if (c != ' ' && c != '"') may_start_cell = c == ';';
    cell.append(c == '"' ? 2 : 1, c);
  }
  return cell + '"';
}

}  // namespace

CounterReport::CounterReport(const Survey& source, std::vector<PortSample> latest,
                             std::vector<PortSample> before)
    : survey(source),
      samples(std::move(latest)),
      earlier(std::move(before)),
      unreachable(findings_of(source.topology, source.unreachable)) {
  for (std::size_t index = 0; index < earlier.size(); ++index) {
    if (!earlier[index].reading) samples[index].reading = earlier[index].reading;
  }
  append(unreachable, unread_ports(survey.topology, samples));
}

void CounterReport::keep_errors() {
  std::vector<PortSample> kept;
  std::vector<PortSample> kept_earlier;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const bool has_peer = survey.topology[samples[index].port].peer.has_value();
    if (has_peer && samples[index].reading && new_errors(*this, index).empty()) continue;
    kept.push_back(samples[index]);
    if (!earlier.empty()) kept_earlier.push_back(earlier[index]);
  }
  samples = std::move(kept);
  earlier = std::move(kept_earlier);
}

std::optional<std::uint64_t> CounterReport::rise(std::size_t sample,
                                                 const FieldInfo& counter) const {
  const auto& reading = samples[sample].reading;
  if (!reading || reading->is_saturated(counter)) return std::nullopt;
  const auto now = (*reading)[counter];
  const auto before = (*earlier[sample].reading)[counter];
  return now && before && *now >= *before ? std::optional(*now - *before) : std::nullopt;
}

std::optional<double> CounterReport::per_second(std::size_t sample,
                                                const FieldInfo& counter) const {
  const std::chrono::duration<double> time = samples[sample].time - earlier[sample].time;
  const auto amount = rise(sample, counter);
  if (!amount || time.count() <= 0) return std::nullopt;
  return static_cast<double>(*amount) / time.count();
}

std::string to_table(const CounterReport& report, Table::Colour colour) {
  constexpr auto right = Table::Align::right;
  const Topology& topology = report.survey.topology;
  const auto names = for_nodes(topology, [](auto& node) { return printable(node.description); });
  const auto guids = for_nodes(topology, [](auto& node) { return to_string(node.guid); });
  Table table({{"NODE"},
               {"GUID"},
               {"PORT", right},
               {"PEER"},
               {"PORT", right},
               {"RATE"},
               {"SENT", right},
               {"RECEIVED", right},
               {"WAIT", right},
               {.heading = "ERRORS", .is_alarming = true}});
  for (std::size_t index = 0; index < report.samples.size(); ++index) {
    const PortRef port = report.samples[index].port;
    table << names[port.node] << guids[port.node] << std::to_string(port.number);
    if (const auto peer = topology[port].peer) {
      table << names[peer->node] << std::to_string(peer->number) << to_string(topology[port].rate);
    } else {
      table << "?"
            << "?"
            << "?";
    }
    if (const auto& reading = report.samples[index].reading) {
      std::string errors = new_errors(report, index);
      if (!topology[port].peer) errors.append(errors.empty() ? "" : "; ").append(silent_peer);
      table << data_cell(report, index, Counters::port_xmit_data)
            << data_cell(report, index, Counters::port_rcv_data) << wait_cell(report, index)
            << errors;
    } else {
      table << "?"
            << "?"
            << "?"
            << "not read: " + reading.error().message;
    }
  }
  return table.text(colour);
}

std::string to_json(const CounterReport& report) {
  const Topology& topology = report.survey.topology;
  const auto nears = for_nodes(topology, [](auto& node) { return node_members("", node); });
  const auto fars = for_nodes(topology, [](auto& node) { return node_members("peer_", node); });
  std::string text = "{\n  \"ports\": [";
  reserve_large(text, report.samples.size() * (report.earlier.empty() ? 1000 : 1800));
  const auto out = std::back_inserter(text);
  for (std::size_t index = 0; index < report.samples.size(); ++index) {
    const PortRef port = report.samples[index].port;
    const auto& reading = report.samples[index].reading;
    fmt::format_to(out, FMT_COMPILE(R"({}    {{{}, "port": {}, "lid": {}, )"),
                   index == 0 ? "\n" : ",\n", nears[port.node], port.number,
                   raw(topology[end_port_of(topology, port)].lid));
    if (const auto peer = topology[port].peer) {
      fmt::format_to(out, FMT_COMPILE(R"({}, "peer_port": {}, "rate": "{}")"), fars[peer->node],
                     peer->number, to_string(topology[port].rate));
    } else {
      text += R"("peer_node": null, "peer_description": null, "peer_port": null, "rate": null)";
    }
    for (const FieldInfo& counter : PortReading::counters()) {
      text.append(", \"").append(counter.name).append("\": ");
      const auto value = reading ? (*reading)[counter] : std::nullopt;
      value ? append_number(text, *value) : void(text += "null");
    }
    if (!report.earlier.empty()) {
      std::string_view separator = R"(, "per_second": {")";
      for (const FieldInfo& counter : PortReading::counters()) {
        const auto rate = report.per_second(index, counter);
        text.append(std::exchange(separator, ", \"")).append(counter.name).append("\": ");
        text += rate ? fmt::to_string(*rate) : "null";
      }
      text += '}';
    }
    text.append(R"(, "saturated": [)")
        .append(reading ? saturated_counters(*reading, "\"", ", ") : "")
        .append("]}");
  }
  text += report.samples.empty() ? "]" : "\n  ]";
  return std::move(text) + ",\n  \"unreachable\": " + to_json(report.unreachable) + "\n}\n";
}

std::string to_csv(const CounterReport& report) {
  const Topology& topology = report.survey.topology;
  const auto nodes = for_nodes(
      topology, [](auto& node) { return to_string(node.guid) + ',' + csv_cell(node.description); });
  const auto counters = PortReading::counters();
  const auto rated = report.earlier.empty() ? counters.first(0) : counters;
  std::string text = "node,description,port,lid,peer_node,peer_description,peer_port,rate";
  const auto out = std::back_inserter(text);
  for (const FieldInfo& counter : counters) fmt::format_to(out, ",{}", counter.name);
  for (const FieldInfo& counter : rated) fmt::format_to(out, ",{}/s", counter.name);
  text += ",saturated,problem\n";
  for (std::size_t index = 0; index < report.samples.size(); ++index) {
    const PortRef port = report.samples[index].port;
    const auto& reading = report.samples[index].reading;
    const auto peer = topology[port].peer;
    fmt::format_to(out, FMT_COMPILE("{},{},{},"), nodes[port.node], port.number,
                   raw(topology[end_port_of(topology, port)].lid));
    text += peer ? fmt::format(FMT_COMPILE("{},{},{}"), nodes[peer->node], peer->number,
                               to_string(topology[port].rate))
                 : ",,,";
    for (const FieldInfo& counter : counters) {
      text += ',';
      if (const auto value = reading ? (*reading)[counter] : std::nullopt) {
        append_number(text, *value);
      }
    }
    for (const FieldInfo& counter : rated) {
      text += ',';
      if (const auto rate = report.per_second(index, counter)) text += fmt::to_string(*rate);
    }
    text.append(",").append(reading ? saturated_counters(*reading, "", " ") : "").append(",");
    text += !reading ? csv_cell(reading.error().message) : peer ? "" : silent_peer;
    text += '\n';
  }
  return text;
}

}  // namespace madloom
