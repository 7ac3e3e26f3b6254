#include "madloom/topology/json.hpp"

#include <array>
#include <iterator>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "madloom/base/bytes.hpp"
#include "madloom/base/hash.hpp"
#include "madloom/topology/description.hpp"
#include "madloom/topology/draft.hpp"
#include "madloom/topology/line_kinds.hpp"
#include "madloom/topology/ports_report.hpp"
#include "madloom/topology/scanner.hpp"
#include "madloom/topology/terminal_log.hpp"
#include "madloom/topology/text_file.hpp"

namespace madloom {
namespace {

using Json = nlohmann::json;

/// By `NodeType`, from 1.
constexpr std::array<std::string_view, 3> type_names{"adapter", "switch", "router"};

std::string json_string(std::string_view text,
                        Json::error_handler_t bad_bytes = Json::error_handler_t::replace) {
  return Json(text).dump(-1, ' ', true, bad_bytes);
}

/// JSON holds only Unicode, so other text also comes as KEY_hex.
std::string text_member(std::string_view key, std::string_view text) {
  const std::string shown = json_string(text);
  if (shown == json_string(text, Json::error_handler_t::ignore)) {
    return fmt::format(R"("{}": {})", key, shown);
  }
  return fmt::format(R"("{0}": {1}, "{0}_hex": "{2}")", key, shown, to_hex(text));
}

std::string port_members(const Topology& topology, PortRef port) {
  return fmt::format(R"("node": "{}", "port": {})", to_string(topology.nodes[port.node].guid),
                     port.number);
}

std::string node_entry(const Topology& topology, NodeIndex index) {
  const auto& node = topology.nodes[index];
  std::vector<std::string> ports;
  for (unsigned number = 0; number <= node.port_count(); ++number) {
    const auto& port = node.ports[number];
    if (node.is_switch() != (number == 0)) continue;
    ports.push_back(fmt::format(R"({{"number": {}, "guid": "{}", "lid": {}, "lmc": {}}})", number,
                                to_string(port.guid), raw(port.lid), port.lmc));
  }
  std::string extras;
  if (node.is_switch()) extras += fmt::format(R"(, "enhanced_port0": {})", node.enhanced_port0);
  if (topology.origin && topology.origin->node == index) {
    extras += fmt::format(R"(, "origin_port": {})", topology.origin->number);
  }
  return fmt::format(R"({{"guid": "{}", "type": "{}", {}, {}, "system_image_guid": "{}", )"
                     R"("vendor_id": {}, "device_id": {}, "port_count": {}{}, "ports": [{}]}})",
                     to_string(node.guid), type_names[raw(node.type) - 1],
                     text_member("id", node.id), text_member("description", node.description),
                     to_string(node.system_image_guid), node.vendor_id, node.device_id,
                     node.port_count(), extras, fmt::join(ports, ", "));
}

std::vector<std::string> link_entries(const Topology& topology) {
  std::vector<std::string> links;
  for (const auto& [from, to] : cables_of(topology)) {
    links.push_back(fmt::format(R"({{"from": {{{}}}, "to": {{{}}}, "rate": "{}"}})",
                                port_members(topology, from), port_members(topology, to),
                                to_string(topology[from].rate)));
  }
  return links;
}

std::string unreachable_entry(const Topology& topology, const Unreachable& entry) {
  return fmt::format(
      R"({{{}, "route": "0{}{}", "request": {}, "reason": {}}})",
      entry.behind ? port_members(topology, *entry.behind) : R"("node": null, "port": null)",
      entry.route.empty() ? "" : ",", fmt::join(entry.route, ","), json_string(entry.request),
      json_string(entry.reason));
}

struct Document {
  std::string_view text;
  std::uint32_t first_line = 1;
};

/// Some programs log each message as an object on a line of its own.
bool is_logged_object(std::string_view line) {
  const auto has = [&](const char* key) { return line.find(key) != npos; };
  return line.ends_with('}') && !has("\"format_version\"") && !has("\"nodes\"") &&
         !has("\"links\"");
}

/// Up to the last '}' that was not typed at a prompt.
std::string_view without_trailing_log(std::string_view text) {
  std::string_view rest = text;
  for (std::size_t end = rest.rfind('}'); end != npos; end = rest.rfind('}')) {
    const std::size_t start = rest.find_last_of("\r\n", end) + 1;
    const std::string_view line = rest.substr(start, end - start);
    if (!typed_at_prompt(line) && !is_log_message(line)) return rest.substr(0, end + 1);
    rest = rest.substr(0, start);
  }
  return text;
}

/// Leaves out what a terminal's log has before and after the JSON.
std::optional<Document> find_document(std::string_view text) {
  if (text.find('{') == text.npos) return std::nullopt;
  const std::string_view whole = trim(text);
  Lines lines(text);
  while (const auto line = lines.next()) {
    const std::string_view start = trim(*line);
    if (!start.starts_with('{')) continue;
    const std::string_view rest = text.substr(start.data() - text.data());
    const std::size_t inside = rest.find_first_not_of(" \t\r\n", 1);
    if (inside != npos && rest[inside] != '"' && rest[inside] != '}') continue;
    if (is_logged_object(start) && start != whole) continue;
    if (lines.number() > 1 && rest.find("\"format_version\"") == rest.npos) break;
    return Document{without_trailing_log(rest), lines.number()};
  }
  return std::nullopt;
}

/// The first line that starts a node of the text format.
std::optional<std::uint32_t> find_node_line(std::string_view text) {
  for (Lines lines(text); const auto line = lines.next();) {
    if (type_of_node_line(*line) || PortsReport::is_port_line(*line)) return lines.number();
  }
  return std::nullopt;
}

std::size_t count_keys(const Json& value) {
  std::size_t count = value.is_object() ? value.size() : 0;
  if (!value.is_structured()) return count;
  for (const Json& part : value) count += count_keys(part);
  return count;
}

/// Counts the lines that the parser has read, which it does not tell its callback.
struct LineCountingIterator : std::iterator_traits<std::istreambuf_iterator<char>> {
  const char* position;
  std::uint32_t* line;

  char operator*() const { return *position; }
  LineCountingIterator& operator++() {
    if (*position++ == '\n') ++*line;
    return *this;
  }
  bool operator==(const LineCountingIterator& other) const { return position == other.position; }
};

/// Reads the members of a node or link. Like `Scanner`, it keeps the first problem and goes on.
class Members {
 public:
  Members(const Json& object, std::string& problem) : object_(object), problem_(problem) {}

  bool has(const char* key) const { return object_.contains(key); }

  const Json& get(const char* key, Json::value_t type, std::string_view what) const {
    static const Json missing;
    const auto member = object_.find(key);
    if (member != object_.end() && member->type() == type) return *member;
    complain(key, what);
    return missing;
  }

  Members object(const char* key) const {
    return {get(key, Json::value_t::object, "an object"), problem_};
  }

  std::string_view string(const char* key) const {
    const Json& value = get(key, Json::value_t::string, "a string");
    return value.is_string() ? value.get_ref<const std::string&>() : std::string_view();
  }

  /// The exact bytes of what `text_member` wrote.
  std::string text(const char* key) const {
    const std::string hex_key = fmt::format("{}_hex", key);
    if (!has(hex_key.c_str())) return std::string(string(key));
    const auto bytes = from_hex(string(hex_key.c_str()));
    if (!bytes || json_string(*bytes) != json_string(string(key))) {
      complain(hex_key.c_str(),
               fmt::format("the bytes of \"{}\" in hexadecimal, or left out", key));
    }
    return bytes.value_or("");
  }

  unsigned number(const char* key, unsigned min, unsigned max) const {
    const auto member = object_.find(key);
    if (member != object_.end() && member->is_number_unsigned()) {
      const auto value = member->get<std::uint64_t>();
      if (value >= min && value <= max) return static_cast<unsigned>(value);
    }
    complain(key, fmt::format("a number from {} to {}", min, max));
    return min;
  }

  unsigned number_or_zero(const char* key, unsigned max) const {
    return has(key) ? number(key, 0, max) : 0;
  }

  Guid guid(const char* key) const {
    const auto value = parse_hex(string(key));
    if (!value) complain(key, "a GUID of up to 16 hexadecimal digits");
    return Guid{value.value_or(0)};
  }

  void complain(const char* key, std::string_view what) const {
    if (!problem_.empty()) return;
    problem_ =
        fmt::format(R"("{}" {} be {})", key, has(key) ? "must" : "is missing; it must", what);
  }

 private:
  const Json& object_;
  std::string& problem_;
};

/// Takes each node and link from the parser as it ends, so the document is never whole in memory.
class JsonReader {
 public:
  Result<Topology> read(std::string_view text, const std::string& file_name) && {
    draft_.add_file(file_name);
    if (const auto line = find_node_line(text)) {
      return draft_.refuse({0, *line}, "the file holds both JSON and a topology in text; keep one");
    }
    const Document document = find_document(text).value_or(Document{text});
    line_ = document.first_line;
    const auto result = parse(document.text);
    // A newer version explains any other problem.
    if (version_ > topology_format_version) {
      return draft_.refuse({}, "format_version {} is newer than the {} that this madloom reads",
                           version_, topology_format_version);
    }
    if (!result) return fail(result.error());
    if (!sections_.contains("format_version")) {
      return draft_.refuse({}, R"(this JSON is not a topology: it has no "format_version": 1)");
    }
    if (error_) return fail(*error_);
    for (const char* key : {"nodes", "links"}) {
      if (!sections_.contains(key)) return draft_.refuse({}, R"("{}" is missing)", key);
    }
    for (const Link& link : links_) {
      if (auto added = add_link(link); !added) return fail(added.error());
    }
    return std::move(draft_).finish();
  }

 private:
  using Event = Json::parse_event_t;

  struct Link {
    std::array<Guid, 2> nodes;
    std::array<unsigned, 2> ports;
    LinkRate rate;
    Place place;
  };

  /// Ends the parse at once, which the callback has no other way to do.
  struct TooComplex {};

  static constexpr int entry_depth = 2;
  static constexpr int max_depth = 16;
  static constexpr std::size_t max_events_per_entry = 16384;

  Result<void> parse(std::string_view text) {
    try {
      std::ignore = Json::parse(
          LineCountingIterator{{}, text.data(), &line_},
          LineCountingIterator{{}, text.data() + text.size(), &line_},
          [this](int depth, Event event, Json& value) { return handle(depth, event, value); });
      return {};
    } catch (const Json::exception& error) {
      const std::string_view what = error.what();
      const std::size_t dash = what.find(" - ");
      const auto cause = what.substr(dash == what.npos ? what.find(' ') + 1 : dash + 3, 200);
      return draft_.refuse({0, line_}, "the JSON is damaged or cut short: {}", printable(cause));
    } catch (const TooComplex&) {
      return draft_.refuse({0, line_}, "this JSON is too deep or too large to be a node or a link");
    }
  }

  /// Returns whether the parser should keep the value.
  bool handle(int depth, Event event, const Json& value) {
    if (depth > max_depth || ++events_ > max_events_per_entry) throw TooComplex{};
    if (depth == 1) handle_section(event, value);
    if (depth > entry_depth && event == Event::key) ++keys_;
    if (depth != entry_depth || event == Event::key) return true;
    if (event == Event::object_start || event == Event::array_start) {
      entry_place_ = {0, line_};
      keys_ = 0;
      return true;
    }
    if (event == Event::value) entry_place_ = {0, line_};
    if (is_list_) events_ = 0;
    if (!error_ && is_list_) {
      if (auto taken = take_entry(value); !taken) error_ = taken.error();
    }
    return !is_list_;
  }

  void handle_section(Event event, const Json& value) {
    if (event == Event::key) {
      section_ = value.get<std::string>();
      is_list_ = false;
      if (!sections_.insert(section_).second) note("{} is given twice", quote(section_));
      if (sections_.size() > max_events_per_entry) throw TooComplex{};
    } else if (event == Event::array_start) {
      is_list_ = true;
    } else if (section_ == "format_version") {
      version_ = value.is_number_unsigned() ? value.get<std::uint64_t>() : 0;
      if (version_ == 0) note(R"("format_version" must be a whole number, such as 1)");
    } else if (!is_list_ && is_one_of(section_, {"nodes", "links", "unreachable"})) {
      note("{} must be an array", quote(section_));
    }
  }

  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    if (!error_) error_ = draft_.refuse({0, line_}, format, std::forward<Args>(args)...).value();
  }

  Result<void> take_entry(const Json& entry) {
    // The parser keeps only the last of two.
    if (entry.is_object() && count_keys(entry) != keys_) {
      return draft_.refuse(entry_place_, "in {}, a key is given twice", quote(section_));
    }
    if (section_ == "nodes") return take_node(entry);
    if (section_ == "links") return take_link(entry);
    if (section_ == "unreachable") return take_gap(entry);
    return {};
  }

  static void read_ports(const Members& members, std::string& problem, Topology::Node& node) {
    node.ports.resize(members.number("port_count", 1, max_port_number) + 1);
    if (!members.has("ports")) return;
    for (const Json& entry : members.get("ports", Json::value_t::array, "an array")) {
      const Members port(entry, problem);
      const unsigned number = node.is_switch() ? port.number("number", 0, 0)
                                               : port.number("number", 1, node.port_count());
      if (node.ports[number] != Topology::Port{}) port.complain("number", "unique within a node");
      node.ports[number] = {port.has("guid") ? port.guid("guid") : Guid{},
                            Lid{port.number_or_zero("lid", raw(permissive_lid))},
                            static_cast<std::uint8_t>(port.number_or_zero("lmc", 7))};
    }
  }

  static Topology::Node read_identity(const Members& members) {
    Topology::Node node{.guid = members.guid("guid")};
    const auto* const name = std::ranges::find_if(
        type_names, [&](auto each) { return equal_ignoring_case(each, members.string("type")); });
    if (name == type_names.end()) members.complain("type", "adapter, switch or router");
    node.type = static_cast<NodeType>(name - type_names.begin() + 1);
    node.id = members.has("id") ? members.text("id") : standard_id(node.type, node.guid);
    node.description = members.has("description") ? members.text("description") : node.id;
    node.system_image_guid =
        members.has("system_image_guid") ? members.guid("system_image_guid") : node.guid;
    node.vendor_id = members.number_or_zero("vendor_id", 0xFF'FFFF);
    node.device_id = static_cast<std::uint16_t>(members.number_or_zero("device_id", 0xFFFF));
    node.enhanced_port0 =
        members.has("enhanced_port0") &&
        members.get("enhanced_port0", Json::value_t::boolean, "true or false") == true;
    return node;
  }

  Result<void> take_node(const Json& entry) {
    std::string problem;
    const Members members(entry, problem);
    Topology::Node node = read_identity(members);
    read_ports(members, problem, node);
    const auto index = static_cast<NodeIndex>(draft_.topology().nodes.size());
    if (members.has("origin_port")) {
      if (draft_.topology().origin) members.complain("origin_port", "on one node only");
      const unsigned first = node.is_switch() ? 0 : 1;
      draft_.topology().origin = {index, members.number("origin_port", first, node.port_count())};
    }
    if (!problem.empty()) return draft_.refuse(entry_place_, "in nodes[{}], {}", index, problem);
    if (const auto [other, is_new] = by_guid_.try_emplace(node.guid, index); !is_new) {
      return draft_.refuse(entry_place_, "duplicate GUID: nodes[{}] has {}, and so has nodes[{}]",
                           index, to_string(node.guid), other->second);
    }
    if (auto added = draft_.add_node(std::move(node), entry_place_); !added)
      return fail(added.error());
    return {};
  }

  Result<void> take_link(const Json& entry) {
    std::string problem;
    const Members members(entry, problem);
    const Members from = members.object("from");
    const Members to = members.object("to");
    const auto rate = parse_link_rate(members.string("rate"));
    if (!rate) members.complain("rate", "a rate such as 4xHDR");
    const Link link{
        {from.guid("node"), to.guid("node")},
        {from.number("port", 1, max_port_number), to.number("port", 1, max_port_number)},
        rate.value_or(LinkRate{}),
        entry_place_};
    if (!problem.empty())
      return draft_.refuse(link.place, "in links[{}], {}", links_.size(), problem);
    links_.push_back(link);
    return {};
  }

  Result<void> take_gap(const Json& entry) {
    std::string problem;
    const Members members(entry, problem);
    if (members.has("node") && entry["node"].is_null()) {
      draft_.add_gap(std::nullopt, 0, entry_place_);
    } else {
      const Guid node = members.guid("node");
      draft_.add_gap(node, members.number("port", 1, max_port_number), entry_place_);
    }
    if (!problem.empty()) return draft_.refuse(entry_place_, "in unreachable, {}", problem);
    return {};
  }

  Result<void> add_link(const Link& link) {
    for (const Guid guid : link.nodes) {
      if (by_guid_.contains(guid)) continue;
      return draft_.refuse(link.place, "a link leads to {}, and no node has that GUID",
                           to_string(guid));
    }
    return draft_.add_cable({.port = {by_guid_.at(link.nodes[0]), link.ports[0]},
                             .offer = {.stated = link.rate},
                             .place = link.place},
                            {by_guid_.at(link.nodes[1]), link.ports[1]}, {.stated = link.rate});
  }

  Draft draft_;
  tsl::robin_map<Guid, NodeIndex, MixingHash> by_guid_;
  std::vector<Link> links_;  ///< Held back, since they may come before the nodes.
  std::uint64_t version_ = 0;
  std::optional<Error> error_;

  std::uint32_t line_ = 1;
  Place entry_place_;
  std::size_t events_ = 0;
  std::size_t keys_ = 0;  ///< Within the entry.
  std::string section_;
  bool is_list_ = false;
  std::set<std::string> sections_;
};

}  // namespace

std::string json_array(const std::vector<std::string>& entries) {
  return entries.empty() ? "[]" : fmt::format("[\n    {}\n  ]", fmt::join(entries, ",\n    "));
}

std::string to_json(const Topology& topology, std::span<const Unreachable> unreachable) {
  std::vector<std::string> nodes;
  for (NodeIndex index = 0; index < topology.nodes.size(); ++index) {
    nodes.push_back(node_entry(topology, index));
  }
  std::vector<std::string> failures;
  for (const auto& entry : unreachable) failures.push_back(unreachable_entry(topology, entry));
  return fmt::format(
      "{{\n  \"format_version\": {},\n  \"nodes\": {},\n  \"links\": {},\n  \"unreachable\": "
      "{}\n}}\n",
      topology_format_version, json_array(nodes), json_array(link_entries(topology)),
      json_array(failures));
}

bool is_json(std::string_view text) {
  if (text.find('{') == npos) return false;
  const auto repaired = repair_copied_text(text);
  return find_document(repaired ? std::string_view(*repaired) : text).has_value();
}

Result<Topology> parse_json_topology(std::string_view text, const std::string& file_name) {
  // Sound JSON gets no repair, which could take a no-break space in a string for one outside.
  const auto repaired = repair_copied_text(text);
  const bool is_sound = !repaired || Json::accept(text);
  return JsonReader().read(is_sound ? text : std::string_view(*repaired), file_name);
}

}  // namespace madloom
