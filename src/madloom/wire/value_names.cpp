#include "madloom/wire/value_names.hpp"

#include <span>

#include "madloom/wire/catalogue.hpp"

namespace madloom {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::string_view node_types[] = {"", "CA", "Switch", "Router"};
constexpr std::string_view port_states[] = {"", "Down", "Init", "Armed", "Active"};
constexpr std::string_view physical_states[] = {"",         "Sleep",  "Polling",  "Disabled",
                                                "Training", "LinkUp", "Recovery", "PhyTest"};
constexpr std::string_view sm_states[] = {"NotActive", "Discovering", "Standby", "Master"};
constexpr std::string_view selectors[] = {"GreaterThan", "LessThan", "Exactly", "Best"};
constexpr std::string_view mtus[] = {"", "256B", "512B", "1024B", "2048B", "4096B"};
constexpr std::string_view rates[] = {"",        "",        "2.5Gb/s", "10Gb/s",  "30Gb/s",
                                      "5Gb/s",   "20Gb/s",  "40Gb/s",  "60Gb/s",  "80Gb/s",
                                      "120Gb/s", "14Gb/s",  "56Gb/s",  "112Gb/s", "168Gb/s",
                                      "25Gb/s",  "100Gb/s", "200Gb/s", "300Gb/s", "28Gb/s",
                                      "50Gb/s",  "400Gb/s", "600Gb/s", "800Gb/s", "1200Gb/s"};

}  // namespace

// The specification gives a field the same name wherever it has the same meaning.
Words value_names(const FieldInfo& field) {
  const std::string_view name = field.name;
  if (name == "NodeType") return node_types;
  if (name == "PortState") return port_states;
  if (name == "PortPhysicalState" || name == "LinkDownDefaultState") return physical_states;
  if (name == "SMState") return sm_states;
  if (name == "MTU" || name == "NeighborMTU" || name == "MTUCap") return mtus;
  if (name == "Rate") return rates;
  if (name.ends_with("Selector") && name != "IndependenceSelector") return selectors;
  return {};
}

std::string_view value_name(const FieldInfo& field, std::uint64_t value) {
  const Words words = value_names(field);
  return value < words.size() ? words[value] : "";
}

std::optional<std::uint64_t> named_value(const FieldInfo& field, std::string_view word) {
  const Words words = value_names(field);
  for (std::size_t value = 0; value < words.size(); ++value) {
    if (same_name(words[value], word)) return value;
  }
  return std::nullopt;
}

}  // namespace madloom
