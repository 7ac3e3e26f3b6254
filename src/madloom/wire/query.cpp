#include "madloom/wire/query.hpp"

#include <algorithm>

#include "madloom/wire/path_records.hpp"

namespace madloom {
namespace {

/// What follows the end of a text does not count.
BitRange significant_bits(const FieldInfo& field, unsigned index, Bytes query) {
  BitRange range = field.element(index);
  if (field.kind != FieldKind::text) return range;
  const std::size_t length = FieldCodec<std::string_view>::load(query.data(), range).size();
  range.size = std::min(range.size, static_cast<unsigned>(length + 1) * 8);
  return range;
}

}  // namespace

Result<std::uint64_t> complete_selectors(const Schema& schema, MutableBytes record,
                                         std::uint64_t component_mask) {
  constexpr std::string_view suffix = "Selector";
  for (std::size_t index = 1; index < schema.fields.size(); ++index) {
    const FieldInfo& selector = schema.fields[index - 1];
    const FieldInfo& value = schema.fields[index];
    const bool has_value = (component_mask & value.component_mask) != 0;
    const bool has_selector = (component_mask & selector.component_mask) != 0;
    if (has_value == has_selector || !selector.name.starts_with(value.name) ||
        selector.name.substr(value.name.size()) != suffix) {
      continue;
    }
    if (has_value) {
      store_bits(record.data(), selector.range, raw(Selector::exactly));
      component_mask |= selector.component_mask;
    } else if (load_bits(record.data(), selector.range) != raw(Selector::best)) {
      return fail(std::errc::invalid_argument, "{} needs a value for {}", selector.name,
                  value.name);
    }
  }
  return component_mask;
}

ComponentMatcher::ComponentMatcher(const Schema& schema, Bytes query,
                                   std::uint64_t component_mask) {
  for (const FieldInfo& field : schema.fields) {
    if (field.kind == FieldKind::reserved) continue;
    for (unsigned index = 0; index < field.count; ++index) {
      if ((field.element_component_mask(index) & component_mask) == 0) continue;
      const BitRange whole = significant_bits(field, index, query);
      for (unsigned offset = whole.offset; offset < whole.end(); offset += 64) {
        const BitRange word = bits(offset, std::min(64U, whole.end() - offset));
        comparisons_.push_back({word, load_bits(query.data(), word)});
      }
    }
  }
}

bool ComponentMatcher::matches(Bytes record) const {
  return std::ranges::all_of(comparisons_, [&](const Comparison& wanted) {
    return gather_bits(record.data(), wanted.range) == wanted.value;
  });
}

}  // namespace madloom
