#pragma once

#include <span>
#include <string>
#include <vector>

#include "madloom/hardware/counters.hpp"
#include "madloom/wire/layout.hpp"

namespace madloom::hardware {

/// A performance attribute, with the counter behind each of its fields. Fields of one name in
/// different attributes show the same counter, each stopping at its own largest value.
struct CounterAttribute {
  struct Binding {
    std::string name;  ///< With the index appended, for an element of an array.
    BitRange range;
    Counter counter;
    BitRange select;  ///< The bit that makes a Set reset it.
  };

  Schema schema;
  std::vector<BitRange> selects;  ///< The CounterSelect fields.
  std::vector<Binding> bindings;
};

std::span<const CounterAttribute> counter_attributes();
const CounterAttribute* find_counter_attribute(std::uint16_t id);

}  // namespace madloom::hardware
