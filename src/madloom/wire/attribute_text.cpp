#include "madloom/wire/attribute_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "madloom/base/json_string.hpp"
#include "madloom/base/text.hpp"
#include "madloom/wire/value_names.hpp"

namespace madloom {
namespace {

void append_decimal(std::string& out, std::uint64_t value) {
  const fmt::format_int digits(value);
  out.append(digits.data(), digits.size());
}

void append_hex(std::string& out, Bytes attribute, BitRange range) {
  out += "0x";
  for (unsigned offset = range.offset; offset < range.end(); offset += 64) {
    const BitRange word = bits(offset, std::min(64U, range.end() - offset));
    const std::uint64_t value = load_bits(attribute.data(), word);
    for (unsigned digit = (word.size + 3) / 4; digit-- > 0;) {
      out += "0123456789abcdef"[value >> digit * 4 & 0xF];
    }
  }
}

std::string_view text_at(Bytes attribute, BitRange range) {
  return FieldCodec<std::string_view>::load(attribute.data(), range);
}

void append_value(std::string& out, const FieldInfo& field, BitRange range, Bytes attribute) {
  if (field.kind == FieldKind::text) {
    out += printable(text_at(attribute, range));
  } else if (field.kind == FieldKind::gid) {
    out += to_string(FieldCodec<Gid>::load(attribute.data(), range));
  } else if (field.kind == FieldKind::decimal) {
    const std::uint64_t value = load_bits(attribute.data(), range);
    append_decimal(out, value);
    const std::string_view word = value_name(field, value);
    if (!word.empty()) out.append(" (").append(word).append(")");
  } else {
    append_hex(out, attribute, range);
  }
}

void append_json_value(std::string& out, const FieldInfo& field, BitRange range, Bytes attribute) {
  if (field.kind == FieldKind::text) {
    out += json_string(text_at(attribute, range));
  } else if (field.kind == FieldKind::decimal || range.size <= 32) {
    append_decimal(out, load_bits(attribute.data(), range));
  } else {
    out += '"';
    append_value(out, field, range, attribute);
    out += '"';
  }
}

}  // namespace

void append_text(std::string& out, const Schema& schema, Bytes attribute) {
  std::size_t column = 0;
  for (const FieldInfo& field : schema.fields) column = std::max(column, field.name.size() + 2);
  for (const FieldInfo& field : schema.fields) {
    if (field.kind == FieldKind::reserved) continue;
    out.append(field.name).append(column - field.name.size(), ' ');
    const unsigned per_line = field.range.size > 32 ? 4 : field.range.size > 8 ? 8 : 16;
    for (unsigned index = 0; index < field.count; ++index) {
      if (index % per_line != 0) out += ' ';
      if (index % per_line == 0 && index != 0) out.append("\n").append(column, ' ');
      append_value(out, field, field.element(index), attribute);
    }
    out += '\n';
  }
}

void append_json(std::string& out, const Schema& schema, Bytes attribute) {
  out += '{';
  for (const FieldInfo& field : schema.fields) {
    if (field.kind == FieldKind::reserved) continue;
    out.append(out.back() == '{' ? "\"" : ", \"").append(field.name).append("\": ");
    if (field.count > 1) out += '[';
    for (unsigned index = 0; index < field.count; ++index) {
      if (index != 0) out += ", ";
      append_json_value(out, field, field.element(index), attribute);
    }
    if (field.count > 1) out += ']';
  }
  out += '}';
}

}  // namespace madloom
