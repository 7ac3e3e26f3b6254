#pragma once

#include <string>
#include <vector>

#include "madloom/wire/layout.hpp"

namespace madloom {

/// Appends a line for each field: its name, then its value. Text from the wire is made printable.
void append_text(std::string& out, const Schema& schema, Bytes attribute);

/// Appends one JSON object, on one line, with the specification's field names. GUIDs, GIDs and
/// keys of over 32 bits are strings, because many readers would round them as numbers.
void append_json(std::string& out, const Schema& schema, Bytes attribute);

/// Does the same for many attributes of one schema, and works out only once what they share.
class AttributeWriter {
 public:
  enum class Format : std::uint8_t { text, json };

  AttributeWriter(const Schema& schema, Format format);

  void append(std::string& out, Bytes attribute) const;

 private:
  enum class Form : std::uint8_t { decimal, hex, gid, text, json_text };

  struct Value {
    std::string before;
    Form form;
    BitRange range;
    std::span<const std::string_view> words;  // For a decimal.

    char* write(char* out, Bytes attribute) const;
  };

  static Form form_of(FieldKind kind);
  void lay_out_text(const Schema& schema);
  void lay_out_json(const Schema& schema);
  void add(Form form, BitRange range, std::span<const std::string_view> words);

  std::vector<Value> values_;
  std::string ending_;
  std::size_t longest_bytes_ = 0;
};

/// What `append_text` writes.
template <class Attribute>
std::string to_text(const Attribute& attribute) {
  std::string text;
  append_text(text, schema_for<Attribute>, attribute.bytes);
  return text;
}

/// What `append_json` writes.
template <class Attribute>
std::string to_json(const Attribute& attribute) {
  std::string text;
  append_json(text, schema_for<Attribute>, attribute.bytes);
  return text;
}

}  // namespace madloom
