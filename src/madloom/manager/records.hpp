#pragma once

#include "madloom/manager/subnet.hpp"
#include "madloom/wire/query.hpp"
#include "madloom/wire/sa_header.hpp"

namespace madloom::manager {

/// The largest table that the SA builds. Its copies on the way to the client cost as much again.
inline constexpr std::size_t max_table_bytes = std::size_t{256} << 20;

constexpr bool fits_in_table(std::uint64_t count, std::size_t record_bytes) {
  return count * table_stride_bytes(record_bytes) <= max_table_bytes;
}

/// A query, and the records that it has found.
struct Search {
  const Subnet& subnet;
  SmInfo sm_info;
  Bytes query;  ///< At least as long as its record.
  std::uint64_t component_mask = 0;
  std::uint32_t modifier = 0;
  bool wants_one = false;  ///< A Get, which may stop at its second record.
  Buffer records;          ///< End to end.
  std::size_t count = 0;

  bool selects(std::uint64_t components) const { return (component_mask & components) != 0; }
  bool selects(const FieldInfo& field) const { return selects(field.component_mask); }
  bool has_enough() const { return wants_one && count > 1; }
  void add(Bytes record);
};

/// One attribute that the SA can be asked for.
struct RecordKind {
  const Schema& asked;
  const Schema& given;
  MadStatus (*find)(Search&);
};

/// Null for an attribute that the SA does not have.
const RecordKind* record_kind(std::uint16_t attribute_id);

MadStatus find_paths(Search& search);
MadStatus find_multi_paths(Search& search);

}  // namespace madloom::manager
