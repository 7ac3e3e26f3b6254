#pragma once

#include <cstdint>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/wire/layout.hpp"

namespace madloom {

/// The ComponentMask bits of a field of `Record`, or of a layout nested in it.
template <class Record, class Owner, class T>
constexpr std::uint64_t component_mask_of(const Field<Owner, T>& field) {
  if constexpr (std::is_same_v<Record, Owner>) {
    return field.component_mask;
  } else {
    const unsigned base = Record::part(static_cast<const Owner*>(nullptr)).offset_bytes * 8;
    for (const FieldInfo& placed : Record::fields) {
      if (placed.range.offset == base + field.range.offset) return placed.component_mask;
    }
    return 0;
  }
}

/// A record for the SA, with the ComponentMask of the fields that were set.
template <class Record>
struct Query {
  Record record{};
  std::uint64_t component_mask = 0;
  /// The first field that was set although it has no component. The SA could only ignore it and
  /// answer with too much, so such a query is refused.
  std::string_view unselectable;

  template <class Owner, class T>
  Query& where(const Field<Owner, T>& field, std::type_identity_t<T> value) {
    record.set(field, value);
    return select(field, component_mask_of<Record>(field));
  }

  template <class T>
  Query& where(const ArrayField<Record, T>& field, unsigned index, std::type_identity_t<T> value) {
    record.set(field, index, value);
    return select(field, field.element_component_mask(index));
  }

 private:
  Query& select(const FieldInfo& field, std::uint64_t mask) {
    if (mask == 0 && unselectable.empty()) unselectable = field.name;
    component_mask |= mask;
    return *this;
  }
};

/// An SA ignores an MTU, a rate or a lifetime without its selector, and a selector without its
/// value. This gives each such value the selector "exactly", refuses each such selector unless it
/// is "best", and returns the new ComponentMask.
Result<std::uint64_t> complete_selectors(const Schema& schema, MutableBytes record,
                                         std::uint64_t component_mask);

/// An SA's test of records against one query: each selected component must be equal. Components
/// with other rules, such as a selector or NumbPath, are the caller's to leave out of the mask.
class ComponentMatcher {
 public:
  /// `query` and each record hold at least `schema.size_bytes`.
  ComponentMatcher(const Schema& schema, Bytes query, std::uint64_t component_mask);

  bool matches(Bytes record) const;

 private:
  struct Comparison {
    BitRange range;
    std::uint64_t value;
  };

  std::vector<Comparison> comparisons_;
};

}  // namespace madloom
