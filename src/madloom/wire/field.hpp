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

/// A field without its C++ type: what code that works on any attribute needs to know.
struct FieldInfo {
  std::string_view name;
  BitRange range;  ///< Of the first element, if there are several.
  FieldKind kind = FieldKind::reserved;
  unsigned count = 1;

  constexpr BitRange element(unsigned index) const {
    return {range.offset + index * range.size, range.size};
  }
  constexpr unsigned end() const { return range.offset + count * range.size; }
};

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
};

/// `elements` equal fields in a row, starting with the one at `first`.
template <class Owner, class T>
struct ArrayField : FieldInfo {
  constexpr ArrayField(std::string_view label, BitRange first, unsigned elements,
                       FieldKind shown = FieldCodec<T>::kind)
      : FieldInfo{label, first, shown, elements} {}
};

template <class... Fields>
constexpr std::array<FieldInfo, sizeof...(Fields)> field_list(const Fields&... fields) {
  return {static_cast<const FieldInfo&>(fields)...};
}

}  // namespace madloom
