#include "madloom/topology/generator_spec.hpp"

#include <algorithm>

#include "madloom/topology/scanner.hpp"
#include "madloom/topology/topology.hpp"

namespace madloom {
namespace {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find_first_of(separators);
    parts.push_back(trim(text.substr(0, end)));
  }
  return parts;
}

}  // namespace

GeneratorSpec::GeneratorSpec(std::string_view text) {
  const auto parts = split(text, ",");
  size_ = parts.front();
  for (std::size_t index = 1; index < parts.size(); ++index) {
    const auto sides = split(parts[index], "=");
    if (sides.size() == 2) {
      unread_.push_back({sides[0], sides[1]});
    } else {
      complain(fmt::format("expected OPTION=VALUE, found {}", quote(parts[index])));
    }
  }
}

void GeneratorSpec::complain(std::string problem) {
  if (problem_.empty()) problem_ = std::move(problem);
}

std::optional<std::string_view> GeneratorSpec::take(std::string_view key) {
  known_keys_.append(known_keys_.empty() ? "" : ", ").append(key);
  const auto has_key = [&](const Option& option) { return equal_ignoring_case(option.key, key); };
  const auto option = std::ranges::find_if(unread_, has_key);
  if (option == unread_.end()) return std::nullopt;
  const std::string_view value = option->value;
  if (std::erase_if(unread_, has_key) > 1) complain(fmt::format("{} is given twice", key));
  return value;
}

std::uint64_t GeneratorSpec::parse(std::string_view what, std::string_view text, std::uint64_t min,
                                   std::uint64_t max) {
  const auto value = parse_number(text);
  if (value && *value >= min && *value <= max) return *value;
  complain(fmt::format("{} must be a number from {} to {}, not {}", what, min, max, quote(text)));
  return min;
}

std::uint64_t GeneratorSpec::parse_size(std::string_view what, std::string_view text) {
  // Any size beyond this needs too many LIDs as well, and is refused for that.
  constexpr std::uint64_t ceiling = 1'000'000;
  const std::uint64_t value = parse_number(text).value_or(0);
  if (value == 0) complain(fmt::format("{} must be a positive number, not {}", what, quote(text)));
  return std::clamp<std::uint64_t>(value, 1, ceiling);
}

std::vector<std::uint64_t> GeneratorSpec::dimensions() {
  std::vector<std::uint64_t> sizes;
  for (const auto part : split(size_, "xX")) sizes.push_back(parse_size("each dimension", part));
  return sizes;
}

std::uint64_t GeneratorSpec::number(std::string_view key, std::uint64_t fallback, std::uint64_t min,
                                    std::uint64_t max) {
  const auto text = take(key);
  return text ? parse(key, *text, min, max) : fallback;
}

unsigned GeneratorSpec::ratio(std::string_view key) {
  std::string_view text = take(key).value_or("1");
  if (text.ends_with(":1")) text.remove_suffix(2);
  return static_cast<unsigned>(parse(key, text, 1, max_port_number - 1));
}

unsigned GeneratorSpec::radix(unsigned fallback) {
  const auto ports = static_cast<unsigned>(number("radix", fallback, 2, max_port_number));
  if (ports % 2 != 0) complain(fmt::format("radix must be even, not {}", ports));
  return ports;
}

std::optional<LinkRate> GeneratorSpec::rate() {
  const auto text = take("rate");
  if (!text) return std::nullopt;
  if (const auto speed = parse_link_speed(*text)) return LinkRate{LinkWidth::x4, *speed};
  const auto parsed = parse_link_rate(*text);
  if (!parsed) complain(fmt::format("rate must be like 4xHDR or NDR, not {}", quote(*text)));
  return parsed;
}

Result<void> GeneratorSpec::check(std::uint64_t lids) const {
  if (!problem_.empty()) return fail(std::errc::invalid_argument, "{}", problem_);
  if (!unread_.empty()) {
    return fail(std::errc::invalid_argument, "there is no option {}; the options are {}",
                quote(unread_.front().key), known_keys_);
  }
  return check_lid_count(lids);
}

}  // namespace madloom
