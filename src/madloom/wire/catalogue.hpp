#pragma once

#include <span>
#include <string_view>

#include "madloom/base/result.hpp"
#include "madloom/wire/layout.hpp"

namespace madloom {

/// An attribute, and the short name that the stock tools know it by.
struct CatalogueEntry {
  const Schema* schema;
  std::string_view short_name;
};

using Catalogue = std::span<const CatalogueEntry>;

/// The SA's records.
Catalogue sa_catalogue();
/// The attributes of subnet management.
Catalogue smp_catalogue();

/// Whether two names are equal apart from letter case and underscores: P_Key and pkey are.
bool same_name(std::string_view left, std::string_view right);

/// The attribute of this name or short name. The error lists the names that there are.
Result<const Schema*> find_attribute(Catalogue catalogue, std::string_view name);

}  // namespace madloom
