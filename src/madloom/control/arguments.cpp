#include "madloom/control/arguments.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "madloom/base/duration_text.hpp"
#include "madloom/base/text.hpp"
#include "madloom/topology/text_file.hpp"

namespace madloom::control {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";
// A description has 64 bytes.
constexpr std::size_t max_words_in_name = 32;

bool is_blank(char character) { return blanks.find(character) != std::string_view::npos; }

/// Where the name in quotes that starts the line ends. It may hold quotes itself, so the closing
/// one is the first that ends a word, or else the last.
std::size_t end_of_quoted(std::string_view line) {
  std::size_t close = 0;
  for (auto at = line.find('"', 1); at != line.npos; at = line.find('"', at + 1)) {
    close = at;
    const char next = at + 1 < line.size() ? line[at + 1] : ' ';
    if (is_blank(next) || next == '[' || next == '#') break;
  }
  return close == 0 ? line.npos : close + 1;
}

/// A blank ends a word, but none is needed next to quotes, after a port, or before a comment. A
/// name in a module has '#' within it.
std::size_t end_of_unquoted(std::string_view line, bool is_command) {
  for (std::size_t at = 1; at < line.size(); ++at) {
    const bool follows_port = line[at - 1] == ']';
    const bool ends_port = follows_port && line.front() == '[' && line[at] != '[';
    const bool starts_name = line[at] == '"' && (is_command || follows_port);
    const bool is_before_blank = at + 1 == line.size() || is_blank(line[at + 1]);
    const bool follows_number = std::isdigit(static_cast<unsigned char>(line[at - 1])) != 0;
    const bool starts_comment =
        line[at] == '#' && (follows_port || (is_before_blank && (follows_number || is_command)));
    if (is_blank(line[at]) || ends_port || starts_name || starts_comment) return at;
  }
  return line.size();
}

}  // namespace

std::string_view without_console_prompt(std::string_view line) {
  constexpr std::string_view prompt = "sim>";
  for (line = trim(line); equal_ignoring_case(line.substr(0, prompt.size()), prompt);) {
    line = trim(line.substr(prompt.size()));
  }
  return line;
}

Result<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  for (line = without_console_prompt(line); !line.empty() && line.front() != '#';
       line = trim(line)) {
    if (line.starts_with("“")) return refuse("a name needs plain quotes, and these are curly");
    const std::size_t length =
        line.front() == '"' ? end_of_quoted(line) : end_of_unquoted(line, words.empty());
    if (length == line.npos) return refuse("a quote is not closed");
    const std::string_view word = line.substr(0, length);
    line.remove_prefix(word.size());
    if (word.front() == '[' && !words.empty()) {
      words.back() += word;
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

std::string join_words(std::span<const std::string> words) {
  if (words.size() == 1) return words.front();
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const bool has_blank =
        std::ranges::any_of(word, is_blank) || word.find(no_break_space) != word.npos;
    if (word.starts_with('"') || (!word.starts_with('#') && !word.ends_with('#') && !has_blank)) {
      line += word;
      continue;
    }
    const std::size_t port =
        word.ends_with(']') ? std::min(word.rfind('['), word.size()) : word.size();
    line += fmt::format("\"{}\"{}", word.substr(0, port), word.substr(port));
  }
  return line;
}

Result<void> Arguments::finish() {
  if (!at_end()) reject(fmt::format("\"{}\" is one word too many", printable(words_[next_])));
  if (error_) return refuse("{}", *error_);
  return {};
}

void Arguments::reject(std::string message) {
  if (!error_) error_ = std::move(message);
}

std::string Arguments::word(std::string_view what) {
  if (!at_end()) return words_[next_++];
  reject(fmt::format("{} is missing", what));
  return {};
}

std::uint64_t Arguments::number(std::string_view what, std::uint64_t least, std::uint64_t most) {
  const std::string text = word(what);
  const auto value = parse_number(text);
  if (value && *value >= least && *value <= most) return *value;
  reject(
      fmt::format("{} is a number from {} to {}, not \"{}\"", what, least, most, printable(text)));
  return least;
}

double Arguments::percentage() {
  constexpr std::array<Unit, 2> units{{{"", 0.01}, {"%", 0.01}}};
  return quantity("a percentage from 0 to 100", units, 1);
}

Duration Arguments::time(std::optional<Duration> bare) {
  const std::string text = word("the time");
  if (const auto time = parse_duration(text, bare, std::chrono::hours(24))) return *time;
  reject(fmt::format("expected a time of up to a day, such as 50ms or 2s, not \"{}\"",
                     printable(text)));
  return {};
}

double Arguments::data_rate() {
  constexpr double megabit = 1e6 / 8;
  constexpr double gigabit = 1e9 / 8;
  constexpr std::array<Unit, 12> units{{{"M", megabit},
                                        {"Mb/s", megabit},
                                        {"Mbps", megabit},
                                        {"Mbit/s", megabit},
                                        {"G", gigabit},
                                        {"Gb/s", gigabit},
                                        {"Gbps", gigabit},
                                        {"Gbit/s", gigabit},
                                        {"B/s", 1},
                                        {"kB/s", 1e3},
                                        {"MB/s", 1e6},
                                        {"GB/s", 1e9}}};
  return quantity("a rate such as 100Gb/s or 500MB/s", units, 1e15);
}

Target Arguments::target() {
  const std::string first = word("the node");
  if (error_) return {};
  auto found = network_.find(first);
  // Quotes are optional, so a name with blanks may be spread over several words.
  std::string name = first;
  const std::size_t start = next_;
  const std::size_t end =
      first.starts_with('"') ? start : std::min(words_.size(), start + max_words_in_name);
  for (std::size_t last = start; last < end; ++last) {
    name += ' ' + words_[last];
    const auto longer = network_.find(name);
    if (!longer) continue;
    if (found)
      reject(fmt::format("\"{}\" can be read in two ways: put quotes around the name",
                         printable(name)));
    found = longer;
    next_ = last + 1;
  }
  if (!found) reject(found.error().message);
  if (error_) return {};

  hardware::Node& node = network_.nodes()[found->node];
  if (found->port && !node.has_port(*found->port)) {
    reject(fmt::format("{} has no port {}", printable(node.identity->id), *found->port));
    return {};
  }
  return {&node, found->port ? &node.port(*found->port) : nullptr};
}

hardware::Node* Arguments::node() { return target().node; }

hardware::Port* Arguments::cable_port() {
  const Target named = target();
  if (error_) return nullptr;
  if (named.port == nullptr && named.node->port_count == 1) return &named.node->port(1);
  if (named.port != nullptr && named.port->number != 0) return named.port;
  reject(fmt::format("name a port from 1 to {}, as in \"{}\"[1]", named.node->port_count,
                     printable(named.node->identity->id)));
  return nullptr;
}

hardware::Port* Arguments::end_port() {
  const Target named = target();
  if (error_) return nullptr;
  if (named.port != nullptr) return &named.port->end_port();
  return &network_[hardware::Network::default_end_port(*named.node)];
}

// Zero needs no unit.
double Arguments::quantity(std::string_view what, std::span<const Unit> units, double most) {
  const std::string text = word(what);
  double value = -1;
  const std::string_view suffix(std::from_chars(text.data(), text.data() + text.size(), value).ptr);
  if (value == 0 && suffix.empty()) return 0;
  // Letter case matters only where it tells bits from bytes.
  const auto unit = std::ranges::find_if(units, [&](const Unit& each) {
    return equal_ignoring_case(each.suffix, suffix) && each.suffix.find('B') == suffix.find('B');
  });
  if (unit != units.end() && value >= 0 && value * unit->factor <= most)
    return value * unit->factor;
  reject(fmt::format("expected {}, not \"{}\"", what, printable(text)));
  return 0;
}

}  // namespace madloom::control
