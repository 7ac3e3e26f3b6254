#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "madloom/wire/field.hpp"

namespace madloom {

/// The words for the values of an enumerated field, by value. Other fields have none.
std::span<const std::string_view> value_names(const FieldInfo& field);

/// The word for a value of an enumerated field, such as "Active". It is empty if there is none.
std::string_view value_name(const FieldInfo& field, std::uint64_t value);

/// The value that such a word stands for, in any letter case.
std::optional<std::uint64_t> named_value(const FieldInfo& field, std::string_view word);

}  // namespace madloom
