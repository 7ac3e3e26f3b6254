#include "madloom/wire/attribute_text.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "madloom/base/json_string.hpp"
#include "madloom/base/text.hpp"
#include "madloom/wire/value_names.hpp"

namespace madloom {
namespace {

/// No byte takes more room than as a JSON escape, and no number more than with its word.
constexpr std::size_t longest_text_of(BitRange range) { return 40 + 6 * range.bytes_touched(); }

char* put(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

char* put_hex(char* out, Bytes attribute, BitRange range) {
  for (unsigned offset = range.offset; offset < range.end(); offset += 64) {
    const BitRange word = bits(offset, std::min(64U, range.end() - offset));
    std::uint64_t value = gather_bits(attribute.data(), word);
    char* const first = std::exchange(out, out + (word.size + 3) / 4);
    for (char* digit = out; digit != first; value >>= 4) *--digit = "0123456789abcdef"[value & 0xF];
  }
  return out;
}

}  // namespace

AttributeWriter::AttributeWriter(const Schema& schema, Format format) {
  format == Format::json ? lay_out_json(schema) : lay_out_text(schema);
  longest_bytes_ += ending_.size();
}

void AttributeWriter::append(std::string& out, Bytes attribute) const {
  const std::size_t start = out.size();
  out.resize(start + longest_bytes_);
  char* end = out.data() + start;
  for (const Value& value : values_) end = value.write(put(end, value.before), attribute);
  out.resize(put(end, ending_) - out.data());
}

char* AttributeWriter::Value::write(char* out, Bytes attribute) const {
  const auto text = [&] { return FieldCodec<std::string_view>::load(attribute.data(), range); };
  if (form == Form::hex) return put_hex(out, attribute, range);
  if (form == Form::text) return put(out, printable(text()));
  if (form == Form::json_text) return put(out, json_string(text()));
  if (form == Form::gid) return put(out, to_string(FieldCodec<Gid>::load(attribute.data(), range)));
  const std::uint64_t number = gather_bits(attribute.data(), range);
  out = std::to_chars(out, out + longest_text_of(range), number).ptr;
  if (number >= words.size() || words[number].empty()) return out;
  return put(put(put(out, " ("), words[number]), ")");
}

void AttributeWriter::lay_out_text(const Schema& schema) {
  std::size_t column = 0;
  for (const FieldInfo& field : schema.fields) column = std::max(column, field.name.size() + 2);
  for (const FieldInfo& field : schema.fields) {
    if (field.kind == FieldKind::reserved) continue;
    ending_.append(field.name).append(column - field.name.size(), ' ');
    const unsigned per_line = field.range.size > 32 ? 4 : field.range.size > 8 ? 8 : 16;
    for (unsigned index = 0; index < field.count; ++index) {
      if (index % per_line != 0) ending_ += ' ';
      if (index % per_line == 0 && index != 0) ending_.append("\n").append(column, ' ');
      add(form_of(field.kind), field.element(index), value_names(field));
    }
    ending_ += '\n';
  }
}

void AttributeWriter::lay_out_json(const Schema& schema) {
  ending_ += '{';
  for (const FieldInfo& field : schema.fields) {
    if (field.kind == FieldKind::reserved) continue;
    const bool is_text = field.kind == FieldKind::text;
    const bool is_number = field.kind == FieldKind::decimal || field.range.size <= 32;
    const Form form = is_text ? Form::json_text : is_number ? Form::decimal : form_of(field.kind);
    const std::string_view quote = is_text || is_number ? "" : "\"";
    ending_.append(values_.empty() ? "\"" : ", \"").append(field.name).append("\": ");
    if (field.count > 1) ending_ += '[';
    for (unsigned index = 0; index < field.count; ++index) {
      ending_.append(index == 0 ? "" : ", ").append(quote);
      add(form, field.element(index), {});
      ending_ += quote;
    }
    if (field.count > 1) ending_ += ']';
  }
  ending_ += '}';
}

AttributeWriter::Form AttributeWriter::form_of(FieldKind kind) {
  if (kind == FieldKind::text) return Form::text;
  if (kind == FieldKind::gid) return Form::gid;
  return kind == FieldKind::decimal ? Form::decimal : Form::hex;
}

// What was the ending so far now stands before this value.
void AttributeWriter::add(Form form, BitRange range, std::span<const std::string_view> words) {
  if (form == Form::hex) ending_ += "0x";
  longest_bytes_ += ending_.size() + longest_text_of(range);
  values_.push_back({std::exchange(ending_, {}), form, range, words});
}

void append_text(std::string& out, const Schema& schema, Bytes attribute) {
  AttributeWriter(schema, AttributeWriter::Format::text).append(out, attribute);
}

void append_json(std::string& out, const Schema& schema, Bytes attribute) {
  AttributeWriter(schema, AttributeWriter::Format::json).append(out, attribute);
}

}  // namespace madloom
