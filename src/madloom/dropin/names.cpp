// Names for numbers. Programs print them, so they are spelt exactly as libibumad returns them.

#include <algorithm>
#include <span>

#include "madloom/dropin/abi.hpp"
#include "madloom/wire/mad.hpp"

namespace {

struct Name {
  unsigned number;
  const char* text;
};

constexpr Name class_names[] = {{0x01, "Subn"},    {0x81, "Subn"}, {0x03, "SubnAdm"},
                                {0x04, "Perf"},    {0x05, "BM"},   {0x06, "DevMgt"},
                                {0x07, "ComMgt"},  {0x08, "SNMP"}, {0x10, "DevAdm"},
                                {0x11, "BootMgt"}, {0x12, "BIS"},  {0x21, "CongestionManagment"}};

constexpr Name common_methods[] = {{0x01, "Get"},     {0x02, "Set"},       {0x03, "Send"},
                                   {0x05, "Trap"},    {0x06, "Report"},    {0x07, "TrapRepress"},
                                   {0x81, "GetResp"}, {0x86, "ReportResp"}};

constexpr Name sa_methods[] = {{0x12, "GetTable"},  {0x13, "GetTraceTable"}, {0x14, "GetMulti"},
                               {0x15, "Delete"},    {0x92, "GetTableResp"},  {0x94, "GetMultiResp"},
                               {0x95, "DeleteResp"}};

constexpr Name common_attributes[] = {
    {0x01, "Class Port Info"}, {0x02, "Notice"}, {0x03, "Inform Info"}};

constexpr Name sm_attributes[] = {{0x10, "NodeDescription"},
                                  {0x11, "NodeInfo"},
                                  {0x12, "SwitchInfo"},
                                  {0x14, "GUIDInfo"},
                                  {0x15, "PortInfo"},
                                  {0x16, "P_KeyTable"},
                                  {0x17, "SLtoVLMappingTable"},
                                  {0x18, "VLArbitrationTable"},
                                  {0x19, "LinearForwardingTable"},
                                  {0x1A, "RandomForwardingTable"},
                                  {0x1B, "MulticastForwardingTable"},
                                  {0x1C, "LinkSpeedWidthPairsTable"},
                                  {0x1D, "VendorSpecificMadsTable"},
                                  {0x1E, "HierarchyInfo"},
                                  {0x20, "SMInfo"},
                                  {0x30, "VendorDiag"},
                                  {0x31, "LedInfo"},
                                  {0x32, "CableInfo"},
                                  {0x33, "PortInfoExtended"}};

constexpr Name sa_attributes[] = {{0x11, "NodeRecord"},
                                  {0x12, "PortInfoRecord"},
                                  {0x13, "SLtoVLMappingTableRecord"},
                                  {0x14, "SwitchInfoRecord"},
                                  {0x15, "LinearForwardingTableRecord"},
                                  {0x16, "RandomForwardingTableRecord"},
                                  {0x17, "MulticastForwardingTableRecord"},
                                  {0x18, "SMInfoRecord"},
                                  {0x19, "LinkSpeedWidthPairsTableRecord"},
                                  {0x20, "LinkRecord"},
                                  {0x30, "GuidInfoRecord"},
                                  {0x31, "ServiceRecord"},
                                  {0x33, "P_KeyTableRecord"},
                                  {0x35, "PathRecord"},
                                  {0x36, "VLArbitrationTableRecord"},
                                  {0x38, "MCMemberRecord"},
                                  {0x39, "TraceRecord"},
                                  {0x3A, "MultiPathRecord"},
                                  {0x3B, "ServiceAssociationRecord"},
                                  {0x3C, "HierarchyInfoRecord"},
                                  {0x3D, "CableInfoRecord"},
                                  {0x3E, "PortInfoExtendedRecord"},
                                  {0xF3, "InformInfoRecord"}};

constexpr Name cm_attributes[] = {{0x10, "ConnectRequest"},
                                  {0x11, "MsgRcptAck"},
                                  {0x12, "ConnectReject"},
                                  {0x13, "ConnectReply"},
                                  {0x14, "ReadyToUse"},
                                  {0x15, "DisconnectRequest"},
                                  {0x16, "DisconnectReply"},
                                  {0x17, "ServiceIDResReq"},
                                  {0x18, "ServiceIDResReqResp"},
                                  {0x19, "LoadAlternatePath"},
                                  {0x1A, "AlternatePathResponse"},
                                  {0x1B, "SuggestAlternatePath"},
                                  {0x1C, "SuggestPathResponse"}};

constexpr Name status_codes[] = {{0x04, "Bad Version"},
                                 {0x08, "Method not supported"},
                                 {0x0C, "Method/Attribute combo not supported"},
                                 {0x1C, "Invalid attribute/modifier field"}};

constexpr Name sa_status_codes[] = {{0x00, "Success"},
                                    {0x01, "No Resources"},
                                    {0x02, "Request Invalid"},
                                    {0x03, "No Records"},
                                    {0x04, "Too Many Records"},
                                    {0x05, "Invalid GID"},
                                    {0x06, "Insufficient Components"},
                                    {0x07, "Request Denied"},
                                    {0x08, "Priority Suggested"}};

const char* look_up(std::span<const Name> names, unsigned number, const char* otherwise) {
  const auto found = std::ranges::find(names, number, &Name::number);
  return found == names.end() ? otherwise : found->text;
}

}  // namespace

using madloom::MadStatus;
using madloom::MgmtClass;
using madloom::raw;

const char* umad_class_str(uint8_t mgmt_class) {
  const bool is_vendor =
      (mgmt_class >= 0x09 && mgmt_class <= 0x0F) || has_oui(MgmtClass{mgmt_class});
  const bool is_application = mgmt_class >= 0x10 && mgmt_class <= 0x2F;
  return look_up(class_names, mgmt_class,
                 is_vendor        ? "Vendor"
                 : is_application ? "Application"
                                  : "<unknown>");
}

const char* umad_method_str(uint8_t mgmt_class, uint8_t method) {
  const char* common = look_up(common_methods, method, "<unknown");
  return MgmtClass{mgmt_class} == MgmtClass::subnet_administration
             ? look_up(sa_methods, method, common)
             : common;
}

const char* umad_attribute_str(uint8_t mgmt_class, __be16 attr_id) {
  std::span<const Name> own;
  if (is_subnet_class(MgmtClass{mgmt_class})) own = sm_attributes;
  if (MgmtClass{mgmt_class} == MgmtClass::subnet_administration) own = sa_attributes;
  if (MgmtClass{mgmt_class} == MgmtClass::communication) own = cm_attributes;
  return look_up(own, be16toh(attr_id), look_up(common_attributes, be16toh(attr_id), "<unknown>"));
}

const char* umad_common_mad_status_str(__be16 status) {
  const unsigned value = be16toh(status);
  if ((value & raw(MadStatus::busy)) != 0) return "Busy";
  if ((value & raw(MadStatus::redirect)) != 0) return "Redirection required";
  return look_up(status_codes, value & raw(MadStatus::invalid_value), "Success");
}

const char* umad_sa_mad_status_str(__be16 status) {
  return look_up(sa_status_codes, be16toh(status) >> 8, "Undefined Error");
}
