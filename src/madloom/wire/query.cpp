#include "madloom/wire/query.hpp"

#include <algorithm>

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
    return load_bits(record.data(), wanted.range) == wanted.value;
  });
}

}  // namespace madloom
