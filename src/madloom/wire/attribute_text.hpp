#pragma once

#include <string>

#include "madloom/wire/layout.hpp"

namespace madloom {

/// Appends a line for each field: its name, then its value. Text from the wire is made printable.
void append_text(std::string& out, const Schema& schema, Bytes attribute);

/// Appends one JSON object, on one line, with the specification's field names. GUIDs, GIDs and
/// keys of over 32 bits are strings, because many readers would round them as numbers.
void append_json(std::string& out, const Schema& schema, Bytes attribute);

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
