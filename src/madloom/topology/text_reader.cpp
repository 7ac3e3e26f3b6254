#include "madloom/topology/text_reader.hpp"

#include <array>
#include <limits>
#include <map>

#include <sys/stat.h>

#include "madloom/base/bytes.hpp"
#include "madloom/topology/description.hpp"
#include "madloom/topology/draft.hpp"
#include "madloom/topology/json.hpp"
#include "madloom/topology/line_kinds.hpp"
#include "madloom/topology/ports_report.hpp"
#include "madloom/topology/record_lines.hpp"
#include "madloom/topology/stray_lines.hpp"
#include "madloom/topology/terminal_log.hpp"
#include "madloom/topology/text_file.hpp"

namespace madloom {
namespace {

constexpr std::size_t max_module_bytes = 64;
constexpr std::size_t max_commands = 1'000'000;

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identify(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

/// ibsim reads a decimal number here, but people also type a GUID's 16 digits without "0x".
std::uint64_t scan_guid_setting(Scanner& scanner) {
  if (Scanner(scanner.rest()).alphanumerics().size() == 16) return raw(scanner.guid());
  return scanner.number("a GUID", 0, std::numeric_limits<std::uint64_t>::max());
}

class TextReader {
 public:
  Result<Topology> read(std::string_view text, const std::string& path) && {
    if (auto done = read_file(text, path); !done) return fail(done.error());
    if (next_.last_setting) {
      return draft_.refuse(*next_.last_setting,
                           "no node follows this setting; is the file cut short?");
    }
    strays_.finish();
    if (const auto place = report_.place()) {
      if (node_) {
        return draft_.refuse(*place,
                             "the file mixes the output of ibnetdiscover -p with node records");
      }
      if (auto done = report_.copy_to(draft_); !done) return fail(done.error());
    }
    return std::move(draft_).finish();
  }

 private:
  /// ibsim's numbering of the nodes of one type.
  struct GuidSequence {
    std::uint64_t base = 0;
    std::uint64_t next = base;
  };

  /// Settings that hold for the next node alone.
  struct NextNode {
    std::uint32_t vendor_id = 0;
    std::optional<Guid> system_image_guid;
    Guid port0_guid{};
    std::optional<std::string> exact_description;
    std::optional<NodeType> type_with_guid;
    std::optional<Place> last_setting;
  };

  struct Alias {
    PortRef port;
    RateOffer offer;
  };

  struct OpenFile {
    std::string path;
    std::optional<FileIdentity> identity;
  };

  Result<void> read_file(std::string_view text, const std::string& path) {
    if (auto readable = check_encoding(text, path); !readable) return readable;
    total_bytes_ += text.size();
    if (auto repaired = repair_copied_text(text)) text = draft_.keep(std::move(*repaired));
    open_files_.push_back({path, identify(path)});
    const std::uint32_t file = draft_.add_file(path);
    Lines lines(text);
    while (const auto line = lines.next()) {
      place_ = {file, lines.number()};
      is_unterminated_ = lines.is_unterminated();
      Scanner scanner(*line);
      if (auto done = read_line(scanner); !done) return done;
      if (!scanner.ok()) return draft_.refuse(place_, "{}", scanner.problem());
    }
    open_files_.pop_back();
    strays_.follow({});
    return {};
  }

  /// A problem within the line goes to the scanner. One that involves other lines is returned.
  Result<void> read_line(Scanner& scanner) {
    const std::string_view line = scanner.rest();
    if (line.empty()) {
      strays_.follow({});
      return {};
    }
    if (scanner.accept('#')) {
      read_comment(scanner);
      return strays_.take_comment(line, place_);
    }
    if (const auto typed = typed_at_prompt(line)) return strays_.take_typed(*typed, place_);
    if (is_port_line(line)) {
      strays_.follow(line);
      return read_port(scanner);
    }
    if (PortsReport::is_port_line(line)) {
      report_.add_port_line(scanner, place_);
      return {};
    }
    const std::string_view word = scanner.letters();
    if (const auto type = type_of_node_line(line)) {
      strays_.follow(line);
      return read_node(*type, scanner);
    }
    const std::string_view after_word = scanner.rest();
    const char next = scanner.peek();
    if (next == '=' || next == '+') {
      if (read_setting(word, scanner)) return {};
      scanner.move_to(after_word);
    }
    const bool is_whole_word = line.size() > word.size() + after_word.size() || next == '"';
    if (is_one_of(word, {"include"}) && is_whole_word) return read_include(scanner);
    // "Do not ..." is a login banner, and "Do you ..." a question.
    if (is_one_of(word, {"do"}) && is_whole_word &&
        !is_one_of(Scanner(after_word).letters(), {"not", "you"})) {
      read_command(scanner);
      return {};
    }
    return report_.add_progress_line(line, place_) ? Result<void>() : strays_.take(line, place_);
  }

  void read_comment(Scanner& scanner) {
    const auto word_is = [&](std::string_view word) {
      return is_one_of(scanner.letters(), {word});
    };
    const std::string_view first = scanner.letters();
    if (is_one_of(first, {"nodedesc"}) && scanner.accept('=')) {
      next_.exact_description = from_hex(scanner.word());
      if (!next_.exact_description)
        scanner.complain("nodedesc must be pairs of hexadecimal digits");
    } else if (is_one_of(first, {"unreachable"}) && scanner.accept('=')) {
      read_gap(scanner);
    } else if (is_one_of(first, {"Initiated"}) && word_is("from") && word_is("node")) {
      const auto node = parse_hex(scanner.word());
      const auto port = word_is("port") ? parse_hex(scanner.word()) : std::nullopt;
      // An included capture does not move the default host away from the including file's.
      if (node && (open_files_.size() == 1 || !node_)) {
        draft_.set_origin(Guid{*node}, Guid{port.value_or(0)}, place_);
      }
    }
  }

  /// "GUID[PORT]", or "local".
  void read_gap(Scanner& scanner) {
    if (is_one_of(Scanner(scanner.rest()).letters(), {"local"})) {
      return draft_.add_gap(std::nullopt, 0, place_);
    }
    const Guid node = scanner.guid();
    scanner.expect('[');
    const auto port = static_cast<unsigned>(scanner.number("the port", 1, max_port_number));
    scanner.expect(']');
    draft_.add_gap(node, port, place_);
  }

  /// Returns whether `key` names a setting.
  bool read_setting(std::string_view key, Scanner& scanner) {
    if (const auto type = type_of_guid_setting(key)) {
      read_guid_base(sequence_of(*type), scanner);
      next_.type_with_guid = type;
      next_.last_setting = place_;
    } else if (!scanner.accept('=') || !read_value(key, scanner)) {
      return false;
    }
    scanner.expect_end_or_comment();
    strays_.follow({});
    return true;
  }

  bool read_value(std::string_view key, Scanner& scanner) {
    if (is_one_of(key, {"vendid"})) {
      next_.vendor_id = static_cast<std::uint32_t>(scanner.number("the vendor ID", 0, 0xFF'FFFF));
      next_.last_setting = place_;
    } else if (is_one_of(key, {"devid"})) {
      device_id_ = static_cast<std::uint16_t>(scanner.number("the device ID", 0, 0xFFFF));
    } else if (is_one_of(key, {"sysimgguid"})) {
      next_.system_image_guid = Guid{scan_guid_setting(scanner)};
    } else if (is_one_of(key, {"width", "speed", "extspeed"})) {
      scan_rate_mask(scanner, key, default_offer_);
    } else if (is_one_of(key, {"module"})) {
      module_ = scanner.name("the module's name");
      if (module_.size() > max_module_bytes) {
        scanner.complain("the module's name is longer than {} bytes", max_module_bytes);
      }
    } else if (is_one_of(key, {"pdebug"})) {
      scanner.digits();
    } else {
      return false;
    }
    return true;
  }

  /// "=BASE", or "+OFFSET" from the last base. ibnetdiscover adds "(GUID)" for a switch's port 0.
  void read_guid_base(GuidSequence& sequence, Scanner& scanner) {
    if (scanner.accept('+')) {
      sequence.next = sequence.base + scan_guid_setting(scanner);
    } else {
      scanner.expect('=');
      sequence.next = sequence.base = scan_guid_setting(scanner);
    }
    if (scanner.accept('(')) {
      next_.port0_guid = scanner.guid();
      scanner.expect(')');
    }
  }

  GuidSequence& sequence_of(NodeType type) { return sequences_[raw(type) - 1]; }

  Guid take_guid(NodeType type, const NodeLine& line, const NextNode& settings) {
    GuidSequence& sequence = sequence_of(type);
    const auto in_id = guid_in_id(line.id);
    if (settings.type_with_guid != type && in_id) return *in_id;
    const std::uint64_t used = type == NodeType::switch_node ? 1 : line.port_count + 1;
    return Guid{std::exchange(sequence.next, sequence.next + used)};
  }

  /// Within a module, "node" stands for "module#node".
  std::string_view qualified(std::string_view id) {
    if (module_.empty() || id.find('#') != npos) return id;
    return draft_.keep(fmt::format("{}#{}", module_, id));
  }

  Result<void> read_node(NodeType type, Scanner& scanner) {
    const NodeLine line = scan_node_line(scanner);
    if (!scanner.ok()) return {};
    const NextNode settings = std::exchange(next_, {});
    Topology::Node node{.type = type,
                        .id = std::string(qualified(line.id)),
                        .guid = take_guid(type, line, settings),
                        .vendor_id = settings.vendor_id,
                        .device_id = device_id_};
    if (const auto guid = guid_in_id(node.id)) {
      if (auto id = standard_id(type, *guid); equal_ignoring_case(id, node.id))
        node.id = std::move(id);
    }
    node.description = line.description.value_or(node.id);
    if (settings.exact_description) {
      if (harmless(*settings.exact_description) != node.description) {
        return draft_.refuse(place_,
                             "the description differs from the nodedesc line above it; "
                             "remove that line to change the description");
      }
      node.description = *settings.exact_description;
    }
    node.system_image_guid = settings.system_image_guid.value_or(node.guid);
    node.ports.resize(line.port_count + 1);
    if (node.is_switch()) {
      node.enhanced_port0 = line.enhanced_port0;
      node.ports[0] = {settings.port0_guid, line.lids.base, line.lids.lmc};
    }
    const auto added = draft_.add_node(std::move(node), place_);
    if (!added) return fail(added.error());
    node_ = *added;
    return {};
  }

  Result<void> read_port(Scanner& scanner) {
    const bool defines_alias = scanner.accept('@');
    const PortLine line = scan_port_line(scanner, default_offer_);
    if (!scanner.ok()) return {};
    if (!node_) return draft_.refuse(place_, "a port line comes before any Switch, Ca or Rt line");
    const bool has_rate = line.offer.stated || line.has_unknown_speed;
    if (is_unterminated_ && last_port_had_rate_ && !has_rate) {
      return draft_.refuse(place_, "the last line stops before its rate; is the file cut short?");
    }
    last_port_had_rate_ = has_rate;
    if (line.has_unknown_speed) draft_.warn(place_, unknown_speed_warning);

    const PortRef port{*node_, line.number};
    if (auto exists = draft_.check_port_exists(port, place_); !exists) return exists;
    if (!draft_.topology().nodes[port.node].is_switch()) {
      draft_.topology()[port] = {line.guid, line.lids.base, line.lids.lmc};
    }
    return defines_alias ? add_alias(port, line) : add_cable(port, line);
  }

  /// `@[1] "name"` offers a port as "module@name". The line that uses it describes the cable alone.
  Result<void> add_alias(PortRef port, const PortLine& line) {
    const std::string name = fmt::format("{}@{}", module_, line.peer_id);
    if (aliases_.try_emplace(name, Alias{port, line.offer}).second) return {};
    return draft_.refuse(place_, "the alias {} is already defined", quote(name));
  }

  Result<void> add_cable(PortRef port, const PortLine& line) {
    CableEnd end{port, line.peer_id, line.peer_guid, line.peer_port, line.offer, place_};
    const std::size_t at_sign = aliases_.empty() ? npos : line.peer_id.find('@');
    if (at_sign == npos) {
      end.peer_id = qualified(line.peer_id);
      return draft_.add_end(end);
    }
    const std::string name = fmt::format("{}{}", at_sign == 0 ? module_ : "", line.peer_id);
    const auto alias = aliases_.find(name);
    if (alias == aliases_.end()) {
      return draft_.refuse(place_, "no earlier line defines the alias {}", quote(name));
    }
    return draft_.add_cable(end, alias->second.port, alias->second.offer);
  }

  void read_command(Scanner& scanner) {
    if (scanner.at_end()) return;
    auto& commands = draft_.topology().commands;
    if (commands.size() == max_commands) {
      return scanner.complain("more than the limit of {} do lines", max_commands);
    }
    commands.push_back({std::string(trim(scanner.rest())), draft_.location(place_)});
  }

  Result<void> read_include(Scanner& scanner) {
    const std::string_view name = scanner.name("the file's name");
    scanner.expect_end_or_comment();
    if (!scanner.ok()) return {};
    const Place place = place_;
    const std::string path = path_of_included(open_files_.back().path, name);
    const auto identity = identify(path);
    if (identity && std::ranges::count(open_files_, identity, &OpenFile::identity) != 0) {
      return draft_.refuse(place, "include loop: {} is already being read", quote(path));
    }
    if (open_files_.size() > max_include_depth) {
      return draft_.refuse(place, "includes nest deeper than the limit of {}", max_include_depth);
    }
    if (++include_count_ > max_includes) {
      return draft_.refuse(place, "more than the limit of {} includes in all", max_includes);
    }
    auto text = read_text_file(path);
    if (!text) return draft_.refuse(place, "{}", text.error().message);
    if (is_json(*text))
      return draft_.refuse(place, "{} is JSON, which cannot be included", quote(path));
    if (total_bytes_ + text->size() > max_text_bytes) {
      return draft_.refuse(place, "the included files pass the limit of {} MiB in all",
                           max_text_bytes >> 20);
    }
    auto done = read_file(draft_.keep(std::move(*text)), path);
    if (!done) done.error().message += "\n  included from " + draft_.location(place);
    return done;
  }

  Draft draft_;
  PortsReport report_;
  StrayLines strays_{draft_};

  std::vector<OpenFile> open_files_;
  std::size_t include_count_ = 0;
  std::size_t total_bytes_ = 0;
  Place place_;
  bool is_unterminated_ = false;
  bool last_port_had_rate_ = false;

  std::optional<NodeIndex> node_;
  NextNode next_;
  std::uint16_t device_id_ = 0;
  RateOffer default_offer_;
  std::string_view module_;
  std::map<std::string, Alias> aliases_;
  /// Adapters, switches, routers. ibsim starts routers at zero, which is no GUID.
  std::array<GuidSequence, 3> sequences_{{{0x10'0000}, {0x20'0000}, {0x30'0000}}};
};

}  // namespace

Result<Topology> parse_topology(std::string_view text, const std::string& file_name) {
  if (is_json(text)) return parse_json_topology(text, file_name);
  return TextReader().read(text, file_name);
}

}  // namespace madloom
