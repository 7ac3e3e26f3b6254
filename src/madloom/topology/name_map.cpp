#include "madloom/topology/name_map.hpp"

#include <array>

#include "madloom/topology/finding.hpp"
#include "madloom/topology/scanner.hpp"
#include "madloom/topology/terminal_log.hpp"
#include "madloom/topology/text_file.hpp"

namespace madloom {
namespace {

constexpr std::size_t guid_digits = 16;
constexpr std::size_t max_map_warnings = 20;

/// Word processors curl the quotes.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> quotes{
    {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}}};

/// As a C constant, which is how the stock tools read it, or as sysfs and topology files show it.
std::optional<Guid> parse_mapped_guid(std::string_view word) {
  if (const auto guid = guid_in_id(word)) return guid;
  std::string digits(word);
  std::erase(digits, ':');
  const bool is_decimal = digits == word && !word.starts_with('0') && parse_number(word);
  // Any more are the start of a name that has lost its blank, or a slip.
  if (!is_decimal && digits.size() > guid_digits + 2) return std::nullopt;
  const auto number =
      digits.size() == guid_digits && !is_decimal ? parse_hex(digits) : parse_number(word);
  return number ? std::optional(Guid{*number}) : std::nullopt;
}

/// Whether a line that is no entry was meant for one, unlike a prompt or a banner.
bool holds_guid(std::string_view line) {
  constexpr std::size_t telling_digits = 12;
  std::size_t run = 0;
  for (const char c : line) {
    // Some people write a GUID in groups of four.
    if (c == ' ' && run % 4 == 0 && Scanner::is_digit(line.front())) continue;
    run = parse_hex({&c, 1}) ? run + 1 : 0;
    if (run == telling_digits) return true;
  }
  return line.starts_with("0x") || line.starts_with("0X");
}

/// A spreadsheet puts a sign between its columns, and people put arrows or dashes.
std::string_view without_separator(std::string_view text) {
  const std::size_t end = text.find_first_not_of(" \t\xA0,;:=|->");
  if (end != npos && text[end] == '"') return text.substr(end);
  text = trim(text);
  return text.find_first_of(",;:=") == 0 ? trim(text.substr(1)) : text;
}

/// The name ends at a quote that only a comment follows: the first that leaves the quotes within
/// the name in pairs, or else the first of all.
Result<std::string_view> parse_quoted_name(std::string_view text, std::string_view close) {
  std::optional<std::string_view> unpaired;
  bool is_paired = true;
  for (auto end = text.find(close); end != npos; end = text.find(close, end + 1)) {
    const std::string_view rest = Scanner(text.substr(end + close.size())).rest();
    if (rest.empty() || rest.front() == '#') {
      if (is_paired) return text.substr(0, end);
      unpaired = unpaired.value_or(text.substr(0, end));
    }
    is_paired = close != "\"" || !is_paired;
  }
  if (unpaired) return *unpaired;
  return fail(std::errc::invalid_argument,
              "the name needs a closing quote, with only a comment after it");
}

Result<std::string_view> parse_name(std::string_view text) {
  for (const auto& [open, close] : quotes) {
    if (text.starts_with(open)) return parse_quoted_name(text.substr(open.size()), close);
  }
  return trim(text.substr(0, text.find('#')));
}

class NameMapReader {
 public:
  explicit NameMapReader(std::string_view file_name) : file_name_(printable(file_name)) {}

  Result<NameMap> read(std::string_view text) && {
    for (Lines lines(text); const auto line = lines.next();) {
      line_number_ = lines.number();
      if (const auto taken = take(trim(*line)); !taken) {
        return fail(taken.error().code, "{}:{}: {}", file_name_, line_number_,
                    taken.error().message);
      }
    }
    if (map_.names.empty() && !map_.warnings.empty()) {
      return fail(std::errc::invalid_argument, "{}: no line has the form GUID \"NAME\"",
                  file_name_);
    }
    if (map_.names.empty()) map_.warnings.push_back(file_name_ + ": it names no node");
    return std::move(map_);
  }

 private:
  Result<void> take(std::string_view line) {
    if (line.empty() || line.front() == '#' || is_log_message(line)) return {};
    const auto is_in_guid = [](char c) {
      return Scanner::is_digit(c) || Scanner::is_letter(c) || c == ':' || c == '-';
    };
    const bool is_quoted = line.front() == '"';
    const std::string_view start = line.substr(is_quoted);
    std::string_view word =
        start.substr(0, std::ranges::find_if_not(start, is_in_guid) - start.begin());
    if (word.ends_with(':')) word.remove_suffix(1);
    std::string_view rest = start.substr(word.size());
    if (is_quoted && rest.starts_with('"')) rest.remove_prefix(1);
    rest = without_separator(rest);
    const auto guid = parse_mapped_guid(word);
    // "10 lines shown" is no entry.
    const bool is_count = word.size() <= 4 && !word.starts_with("0x") && !rest.starts_with('"');
    if (!guid || is_count) {
      if (const auto typed = typed_at_prompt(line); typed && !typed->starts_with("0x")) return {};
      if (holds_guid(line)) {
        return fail(std::errc::invalid_argument, "expected GUID \"NAME\", not {}", quote(line));
      }
      warn(fmt::format("skipped {}", quote(line)));
      return {};
    }
    const auto name = parse_name(rest);
    if (!name) return fail(name.error());
    if (name->find('"') != npos && holds_guid(*name)) {
      return fail(std::errc::invalid_argument, "expected one entry a line, not {}", quote(line));
    }
    add(*guid, *name);
    return {};
  }

  void add(Guid guid, std::string_view name) {
    // No reader would take a topology with a longer one.
    if (name.size() > max_description_bytes) {
      name = utf8_prefix(name, max_description_bytes);
      warn(fmt::format("a description holds {} bytes, so the name is cut to {}",
                       max_description_bytes, quote(name)));
    }
    if (name.empty()) {
      warn(fmt::format("{} has no name, and keeps its description", to_string(guid)));
    } else if (const auto& kept = map_.names.try_emplace(guid, name).first->second; kept != name) {
      warn(fmt::format("{} is named twice; the first name, {}, counts", to_string(guid),
                       quote(kept)));
    }
  }

  void warn(std::string_view message) {
    if (map_.warnings.size() > max_map_warnings) return;
    map_.warnings.push_back(fmt::format(
        "{}:{}: {}", file_name_, line_number_,
        map_.warnings.size() < max_map_warnings ? message : "more warnings are left out"));
  }

  std::string file_name_;
  std::uint32_t line_number_ = 0;
  NameMap map_;
};

}  // namespace

void NameMap::apply_to(Topology& topology) const {
  for (auto& node : topology.nodes) {
    if (const auto name = names.find(node.guid); name != names.end()) {
      node.description = name->second;
    }
  }
}

Result<NameMap> parse_name_map(std::string_view text, std::string_view file_name) {
  if (const auto readable = check_encoding(text, file_name); !readable)
    return fail(readable.error());
  const auto repaired = repair_copied_text(text);
  return NameMapReader(file_name).read(repaired ? std::string_view(*repaired) : text);
}

Result<NameMap> load_name_map(const std::string& path) {
  const auto text = read_text_file(path);
  if (!text) return fail(text.error());
  return parse_name_map(*text, path);
}

}  // namespace madloom
