#include "madloom/wire/catalogue.hpp"

#include <string>

#include "madloom/base/text.hpp"
#include "madloom/wire/class_port_info.hpp"
#include "madloom/wire/sa_records.hpp"

namespace madloom {
namespace {

constexpr CatalogueEntry sa_entries[] = {
    {&schema_for<ClassPortInfo>, "CPI"},
    {&schema_for<NodeRecord>, "NR"},
    {&schema_for<PortInfoRecord>, "PIR"},
    {&schema_for<SlToVlRecord>, "SL2VL"},
    {&schema_for<SwitchInfoRecord>, "SWIR"},
    {&schema_for<LinearForwardingRecord>, "LFTR"},
    {&schema_for<RandomForwardingRecord>, "RFTR"},
    {&schema_for<MulticastForwardingRecord>, "MFTR"},
    {&schema_for<SmInfoRecord>, "SMIR"},
    {&schema_for<LinkRecord>, "LR"},
    {&schema_for<GuidInfoRecord>, "GIR"},
    {&schema_for<ServiceRecord>, "SR"},
    {&schema_for<PKeyTableRecord>, "PKTR"},
    {&schema_for<PathRecord>, "PR"},
    {&schema_for<VlArbitrationRecord>, "VLAR"},
    {&schema_for<McMemberRecord>, "MCMR"},
    {&schema_for<TraceRecord>, "TR"},
    {&schema_for<MultiPathRecord>, "MPR"},
    {&schema_for<ServiceAssociationRecord>, "SAR"},
    {&schema_for<InformInfoRecord>, "IIR"},
    {&schema_for<OpaClassPortInfo>, ""},
    {&schema_for<OpaNodeRecord>, ""},
};

constexpr CatalogueEntry smp_entries[] = {
    {&schema_for<NodeDescription>, "NodeDesc"},
    {&schema_for<NodeInfo>, "NI"},
    {&schema_for<SwitchInfo>, "SI"},
    {&schema_for<GuidInfo>, "GI"},
    {&schema_for<PortInfo>, "PI"},
    {&schema_for<PKeyTable>, "PKeys"},
    {&schema_for<SlToVlTable>, "SL2VL"},
    {&schema_for<VlArbitrationTable>, "VLArb"},
    {&schema_for<LinearForwardingTable>, "LFT"},
    {&schema_for<MulticastForwardingTable>, "MFT"},
    {&schema_for<SmInfo>, ""},
    {&schema_for<LedInfo>, ""},
    {&schema_for<PortInfoExtended>, "PIE"},
    {&schema_for<MlnxExtPortInfo>, "MEPI"},
    {&schema_for<OpaNodeInfo>, ""},
};

std::string without_underscores(std::string_view name) {
  std::string result(name);
  std::erase(result, '_');
  return result;
}

}  // namespace

Catalogue sa_catalogue() { return sa_entries; }

Catalogue smp_catalogue() { return smp_entries; }

bool same_name(std::string_view left, std::string_view right) {
  return !left.empty() &&
         equal_ignoring_case(without_underscores(left), without_underscores(right));
}

Result<const Schema*> find_attribute(Catalogue catalogue, std::string_view name) {
  std::string known;
  for (const CatalogueEntry& entry : catalogue) {
    if (same_name(entry.schema->name, name) || same_name(entry.short_name, name)) {
      return entry.schema;
    }
    known.append(known.empty() ? "" : ", ").append(entry.schema->name);
  }
  return fail(std::errc::invalid_argument, "\"{}\" is none of {}", printable(name), known);
}

}  // namespace madloom
