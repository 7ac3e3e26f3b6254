#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <span>
#include <string_view>
#include <type_traits>

#include "madloom/wire/bits.hpp"
#include "madloom/wire/identifiers.hpp"

namespace madloom {

/// How a field reads to a person.
enum class FieldKind : std::uint8_t { reserved, decimal, hex, guid, gid, text, bytes };

/// Bits of the SA's ComponentMask.
enum class Components : std::uint64_t { none = 0 };

/// The bits of the ComponentMask that select a field: `count` of them, from bit `first`.
constexpr Components components(unsigned first, unsigned count) {
  return Components{((std::uint64_t{1} << count) - 1) << first};
}
constexpr Components component(unsigned number) { return components(number, 1); }

/// A field without its C++ type: what code that works on any attribute needs to know.
struct FieldInfo {
  std::string_view name;
  BitRange range;  ///< Of the first element, if there are several.
  FieldKind kind = FieldKind::reserved;
  unsigned count = 1;
  std::uint64_t component_mask = 0;  ///< What selects it in an SA query: a bit for each element.

  constexpr std::uint64_t element_component_mask(unsigned index) const {
    return count == 1 ? component_mask : (component_mask & -component_mask) << index;
  }
  constexpr BitRange element(unsigned index) const {
    return {range.offset + index * range.size, range.size};
  }
  constexpr unsigned end() const { return range.offset + count * range.size; }
};

/// Bits that no field uses.
constexpr FieldInfo reserved(unsigned offset, unsigned size) { return {"", bits(offset, size)}; }

/// How values of one type lie on the wire. This one is for numbers, flags and enumerations.
template <class T>
struct FieldCodec {
  static constexpr FieldKind kind = std::is_same_v<T, Guid>   ? FieldKind::guid
                                    : std::is_same_v<T, PKey> ? FieldKind::hex
                                                              : FieldKind::decimal;
  [[gnu::always_inline]] static T load(const std::uint8_t* data, BitRange range) {
    return static_cast<T>(load_bits(data, range));
  }
  [[gnu::always_inline]] static void store(std::uint8_t* data, BitRange range, T value) {
    store_bits(data, range, static_cast<std::uint64_t>(value));
  }
};

/// A view of the field's bytes. Storing a shorter value pads it with zeros.
template <>
struct FieldCodec<Bytes> {
  static constexpr FieldKind kind = FieldKind::bytes;
  static Bytes load(const std::uint8_t* data, BitRange range) {
    return {data + range.first_byte(), range.bytes_touched()};
  }
  static void store(std::uint8_t* data, BitRange range, Bytes value) {
    assert(value.size() <= range.bytes_touched());
    std::uint8_t* const field = data + range.first_byte();
    std::fill(std::copy(value.begin(), value.end(), field), field + range.bytes_touched(), 0);
  }
};

/// A view of the field's text, which ends at a zero byte or fills the field.
template <>
struct FieldCodec<std::string_view> {
  static constexpr FieldKind kind = FieldKind::text;
  static std::string_view load(const std::uint8_t* data, BitRange range) {
    const auto* text = reinterpret_cast<const char*>(data + range.first_byte());
    return {text, strnlen(text, range.bytes_touched())};
  }
  static void store(std::uint8_t* data, BitRange range, std::string_view value) {
    FieldCodec<Bytes>::store(data, range,
                             {reinterpret_cast<const std::uint8_t*>(value.data()), value.size()});
  }
};

template <>
struct FieldCodec<Gid> {
  static constexpr FieldKind kind = FieldKind::gid;
  static Gid load(const std::uint8_t* data, BitRange range) {
    Gid gid;
    std::copy_n(data + range.first_byte(), gid.bytes.size(), gid.bytes.begin());
    return gid;
  }
  static void store(std::uint8_t* data, BitRange range, const Gid& value) {
    FieldCodec<Bytes>::store(data, range, value.bytes);
  }
};

/// A field of the layout `Owner` that holds a `T`.
template <class Owner, class T>
struct Field : FieldInfo {
  constexpr Field(std::string_view label, BitRange where, FieldKind shown = FieldCodec<T>::kind)
      : FieldInfo{label, where, shown} {}
  constexpr Field(std::string_view label, BitRange where, Components selector,
                  FieldKind shown = FieldCodec<T>::kind)
      : FieldInfo{label, where, shown, 1, raw(selector)} {}
};

/// `elements` equal fields in a row, starting with the one at `first`.
template <class Owner, class T>
struct ArrayField : FieldInfo {
  constexpr ArrayField(std::string_view label, BitRange first, unsigned elements,
                       FieldKind shown = FieldCodec<T>::kind)
      : FieldInfo{label, first, shown, elements} {}
  constexpr ArrayField(std::string_view label, BitRange first, unsigned elements,
                       Components selector, FieldKind shown = FieldCodec<T>::kind)
      : FieldInfo{label, first, shown, elements, raw(selector)} {}
};

/// The layout `Inner` as a part of the layout `Owner`: the NodeInfo of a NodeRecord.
template <class Owner, class Inner>
struct NestedField {
  unsigned offset_bytes = 0;
  /// The first of its components. They follow in order, one for each field or element, reserved
  /// fields included.
  Components first = Components::none;
  /// Bits of `Inner` that were one reserved field when the components were numbered.
  BitRange once_reserved{};

  /// The fields of `Inner` as fields of `Owner`.
  constexpr auto fields() const {
    auto result = Inner::fields;
    std::uint64_t next = raw(first);
    for (FieldInfo& field : result) {
      const unsigned offset = field.range.offset;
      field.range.offset += offset_bytes * 8;
      if (offset > once_reserved.offset && offset < once_reserved.end()) continue;
      for (unsigned element = 0; element < field.count; ++element, next <<= 1) {
        field.component_mask |= next;
      }
    }
    return result;
  }
};

constexpr std::array<FieldInfo, 1> flattened(const FieldInfo& field) { return {field}; }

template <class Owner, class Inner>
constexpr auto flattened(const NestedField<Owner, Inner>& part) {
  return part.fields();
}

/// The `fields` of a layout, in wire order.
template <class... Fields>
constexpr auto field_list(const Fields&... fields) {
  std::array<FieldInfo, (std::tuple_size_v<decltype(flattened(fields))> + ...)> list{};
  std::size_t size = 0;
  const auto append = [&](const auto& more) {
    for (const FieldInfo& field : more) list[size++] = field;
  };
  (append(flattened(fields)), ...);
  return list;
}

}  // namespace madloom
