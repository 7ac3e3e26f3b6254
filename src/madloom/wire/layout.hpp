#pragma once

#include <array>
#include <cassert>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "madloom/wire/field.hpp"

namespace madloom {

/// Whether `L` declares `part(const Inner*)`, and so takes the fields of `Inner` as its own.
template <class L, class Inner>
concept Nests = requires(const Inner* inner) {
  L::part(inner);
};

/// Typed access to the fields of the layout `L`, over whatever bytes `Holder::data()` gives.
template <class Holder, class L>
class FieldAccess {
 public:
  template <class T>
  [[gnu::always_inline]] T operator[](const Field<L, T>& field) const {
    return FieldCodec<T>::load(holder().data(), field.range);
  }

  template <class T>
  T at(const ArrayField<L, T>& field, unsigned index) const {
    assert(index < field.count);
    return FieldCodec<T>::load(holder().data(), field.element(index));
  }

  template <class T>
  [[gnu::always_inline]] Holder& set(const Field<L, T>& field, std::type_identity_t<T> value) {
    FieldCodec<T>::store(holder().data(), field.range, value);
    return holder();
  }

  template <class T>
  Holder& set(const ArrayField<L, T>& field, unsigned index, std::type_identity_t<T> value) {
    assert(index < field.count);
    FieldCodec<T>::store(holder().data(), field.element(index), value);
    return holder();
  }

  template <class Inner>
  Inner operator[](const NestedField<L, Inner>& part) const {
    return Inner::from({holder().data() + part.offset_bytes, Inner::size_bytes});
  }

  template <class Inner>
  Holder& set(const NestedField<L, Inner>& part, const Inner& value) {
    value.copy_to({holder().data() + part.offset_bytes, Inner::size_bytes});
    return holder();
  }

  /// A field of a nested layout: `record[NodeInfo::node_guid]`.
  template <class Inner, class T>
  requires Nests<L, Inner> T operator[](const Field<Inner, T>& field) const {
    return FieldCodec<T>::load(holder().data() + offset_of<Inner>(), field.range);
  }

  template <class Inner, class T>
  requires Nests<L, Inner> Holder& set(const Field<Inner, T>& field,
                                       std::type_identity_t<T> value) {
    FieldCodec<T>::store(holder().data() + offset_of<Inner>(), field.range, value);
    return holder();
  }

 private:
  template <class Inner>
  static constexpr unsigned offset_of() {
    return L::part(static_cast<const Inner*>(nullptr)).offset_bytes;
  }

  Holder& holder() { return static_cast<Holder&>(*this); }
  const Holder& holder() const { return static_cast<const Holder&>(*this); }
};

/// The layout `L` laid over bytes that someone else owns. It lasts as long as they do.
template <class L, class Byte>
class BasicView : public FieldAccess<BasicView<L, Byte>, L> {
 public:
  /// For bytes whose length is already known to be enough.
  explicit BasicView(std::span<Byte> bytes) : data_(bytes.data()) {
    assert(bytes.size() >= L::size_bytes);
  }

  /// For bytes from outside. Once a view is made, its accessors cannot fail.
  static std::optional<BasicView> of(std::span<Byte> bytes) {
    if (bytes.size() < L::size_bytes) return std::nullopt;
    return BasicView(bytes);
  }

  Byte* data() const { return data_; }

 private:
  Byte* data_;
};

template <class L>
using View = BasicView<L, const std::uint8_t>;
template <class L>
using Editor = BasicView<L, std::uint8_t>;

/// The base of every header and attribute: a value that owns its wire bytes, all zero at first.
/// `Self` declares each field once, as an `F` or an `Array`, and lists them in `fields`.
template <class Self, std::size_t Size>
struct Layout : FieldAccess<Self, Self> {
  template <class T = std::uint32_t>
  using F = Field<Self, T>;
  template <class T = std::uint32_t>
  using Array = ArrayField<Self, T>;
  template <class Inner>
  using Nested = NestedField<Self, Inner>;

  static constexpr std::size_t size_bytes = Size;
  static constexpr FieldKind hex = FieldKind::hex;
  /// Omni-Path's own attributes say otherwise.
  static constexpr bool is_omni_path = false;

  std::array<std::uint8_t, Size> bytes{};

  /// Copies the start of `source`, whose length is already known to be enough.
  static Self from(Bytes source) {
    assert(source.size() >= Size);
    Self value;
    std::copy_n(source.begin(), Size, value.bytes.begin());
    return value;
  }

  void copy_to(MutableBytes target) const {
    assert(target.size() >= Size);
    std::copy_n(bytes.begin(), Size, target.begin());
  }

  std::uint8_t* data() { return bytes.data(); }
  const std::uint8_t* data() const { return bytes.data(); }

  friend bool operator==(const Self& left, const Self& right) { return left.bytes == right.bytes; }
};

/// Whether the fields of `L`, in order, cover each of its bits exactly once.
template <class L>
constexpr bool fields_tile() {
  unsigned next = 0;
  for (const FieldInfo& field : L::fields) {
    if (field.range.offset != next) return false;
    next = field.end();
  }
  return next == L::size_bytes * 8;
}

/// An attribute without its C++ type.
struct Schema {
  std::string_view name;
  std::uint16_t id = 0;
  std::size_t size_bytes = 0;
  std::span<const FieldInfo> fields;
  bool is_omni_path = false;
};

template <class Attribute>
constexpr Schema schema_of() {
  static_assert(fields_tile<Attribute>());
  return {Attribute::name, Attribute::id, Attribute::size_bytes, Attribute::fields,
          Attribute::is_omni_path};
}

/// The schema as an object that lasts for ever.
template <class Attribute>
inline constexpr Schema schema_for = schema_of<Attribute>();

}  // namespace madloom
