#include "madloom/wire/assignment.hpp"

#include <string>

#include <arpa/inet.h>

#include "madloom/base/text.hpp"
#include "madloom/wire/catalogue.hpp"
#include "madloom/wire/value_names.hpp"

namespace madloom {
namespace {

constexpr std::errc invalid = std::errc::invalid_argument;

Result<const FieldInfo*> find_field(const Schema& schema, std::string_view name) {
  std::string known;
  for (const FieldInfo& field : schema.fields) {
    if (field.kind == FieldKind::reserved) continue;
    if (same_name(field.name, name)) return &field;
    known.append(known.empty() ? "" : ", ").append(field.name);
  }
  return fail(invalid, "{} has no such field; it has {}", schema.name, known);
}

/// `subscript` is empty, or the "[3]" after the field's name.
Result<unsigned> find_element(const FieldInfo& field, std::string_view subscript) {
  if (field.count == 1) {
    if (subscript.empty()) return 0;
    return fail(invalid, "{} is not an array", field.name);
  }
  const auto index = subscript.ends_with(']')
                         ? parse_number(subscript.substr(1, subscript.size() - 2))
                         : std::nullopt;
  if (index && *index < field.count) return static_cast<unsigned>(*index);
  return fail(invalid, "name one element, from {0}[0] to {0}[{1}]", field.name, field.count - 1);
}

Result<void> store_bytes(MutableBytes attribute, BitRange range, std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  const auto refusal = fail(invalid, "expected {} hexadecimal digits", range.size / 4);
  if (text.size() != range.size / 4) return refusal;
  for (unsigned digit = 0; digit < text.size(); ++digit) {
    const auto value = parse_hex(text.substr(digit, 1));
    if (!value) return refusal;
    store_bits(attribute.data(), bits(range.offset + digit * 4, 4), *value);
  }
  return {};
}

Result<void> store_value(MutableBytes attribute, const FieldInfo& field, BitRange range,
                         std::string_view text) {
  if (field.kind == FieldKind::text) {
    if (text.size() > range.size / 8) return fail(invalid, "the limit is {} bytes", range.size / 8);
    FieldCodec<std::string_view>::store(attribute.data(), range, text);
    return {};
  }
  text = trim(text);
  if (field.kind == FieldKind::bytes) return store_bytes(attribute, range, text);
  if (field.kind == FieldKind::gid) {
    const auto gid = parse_gid(text);
    if (!gid) return fail(gid.error());
    FieldCodec<Gid>::store(attribute.data(), range, *gid);
    return {};
  }
  // The stock tools print GUIDs as sixteen digits, with or without "0x".
  const bool is_bare_guid = field.kind == FieldKind::guid && text.size() == 16;
  auto value = is_bare_guid ? parse_hex(text) : parse_number(text);
  if (!value) value = named_value(field, text);
  if (!value || *value > range.max()) {
    return fail(invalid, "expected a number from 0 to {:#x}", range.max());
  }
  store_bits(attribute.data(), range, *value);
  return {};
}

Result<std::uint64_t> assign(const Schema& schema, MutableBytes attribute, std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return fail(invalid, "expected Field=value");
  const std::string_view target = trim(text.substr(0, equals));
  const std::string_view name = target.substr(0, target.find('['));
  const auto field = find_field(schema, name);
  if (!field) return fail(field.error());
  const auto index = find_element(**field, target.substr(name.size()));
  if (!index) return fail(index.error());
  const auto stored =
      store_value(attribute, **field, (*field)->element(*index), text.substr(equals + 1));
  if (!stored) return fail(stored.error());
  return (*field)->element_component_mask(*index);
}

}  // namespace

Result<Gid> parse_gid(std::string_view text) {
  Gid gid;
  if (inet_pton(AF_INET6, std::string(text).c_str(), gid.bytes.data()) == 1) return gid;
  return fail(invalid, "expected a GID, such as fe80::2:c903:0:1234");
}

Result<std::uint64_t> assign_field(const Schema& schema, MutableBytes attribute,
                                   std::string_view assignment) {
  auto mask = assign(schema, attribute, assignment);
  if (!mask) return fail(invalid, "{}: {}", printable(assignment), mask.error().message);
  return mask;
}

}  // namespace madloom
