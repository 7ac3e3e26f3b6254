#include <gmock/gmock.h>
#include <infiniband/mad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>

#include "madloom/wire/assignment.hpp"
#include "madloom/wire/attribute_text.hpp"
#include "madloom/wire/catalogue.hpp"
#include "madloom/wire/query.hpp"
#include "madloom/wire/sa_header.hpp"
#include "madloom/wire/sa_records.hpp"
#include "support/results.hpp"

namespace madloom {
namespace {

using testing::HasSubstr;

const FieldInfo& field_named(const Schema& schema, std::string_view name) {
  for (const FieldInfo& field : schema.fields) {
    if (field.name == name) return field;
  }
  throw std::runtime_error(fmt::format("{} has no {}", schema.name, name));
}

/// Fills the field with ones through libibmad, and expects exactly our field's bits to be set.
void expect_same_bits(const FieldInfo& ours, MAD_FIELDS theirs) {
  std::array<std::uint8_t, 256> expected{};
  std::array<std::uint8_t, 256> ones{};
  ones.fill(0xFF);
  mad_encode_field(expected.data(), theirs, ones.data());
  std::array<std::uint8_t, 256> actual{};
  for (unsigned bit = ours.range.offset; bit < ours.end(); ++bit) {
    store_bits(actual.data(), bits(bit, 1), 1);
  }
  EXPECT_EQ(actual, expected) << ours.name;
}

void expect_same_bits(const Schema& schema,
                      std::initializer_list<std::pair<const char*, MAD_FIELDS>> fields) {
  for (const auto& field : fields) expect_same_bits(field_named(schema, field.first), field.second);
}

TEST(SaRecords, FieldsLieWhereLibibmadHasThem) {
  expect_same_bits(SaHeader::sm_key, IB_SA_MKEY_F);
  expect_same_bits(SaHeader::attribute_offset, IB_SA_ATTROFFS_F);
  expect_same_bits(SaHeader::component_mask, IB_SA_COMPMASK_F);
  expect_same_bits(schema_for<PathRecord>, {{"DGID", IB_SA_PR_DGID_F},
                                            {"SGID", IB_SA_PR_SGID_F},
                                            {"DLID", IB_SA_PR_DLID_F},
                                            {"SLID", IB_SA_PR_SLID_F},
                                            {"NumbPath", IB_SA_PR_NPATH_F},
                                            {"SL", IB_SA_PR_SL_F}});
  expect_same_bits(schema_for<McMemberRecord>, {{"MGID", IB_SA_MCM_MGID_F},
                                                {"PortGID", IB_SA_MCM_PORTGID_F},
                                                {"Q_Key", IB_SA_MCM_QKEY_F},
                                                {"MLID", IB_SA_MCM_MLID_F},
                                                {"SL", IB_SA_MCM_SL_F},
                                                {"MTU", IB_SA_MCM_MTU_F},
                                                {"Rate", IB_SA_MCM_RATE_F},
                                                {"TClass", IB_SA_MCM_TCLASS_F},
                                                {"P_Key", IB_SA_MCM_PKEY_F},
                                                {"JoinState", IB_SA_MCM_JOIN_STATE_F},
                                                {"ProxyJoin", IB_SA_MCM_PROXY_JOIN_F}});
  expect_same_bits(schema_for<ServiceRecord>, {{"ServiceID", IB_SA_SR_ID_F},
                                               {"ServiceGID", IB_SA_SR_GID_F},
                                               {"ServiceP_Key", IB_SA_SR_PKEY_F},
                                               {"ServiceLease", IB_SA_SR_LEASE_F},
                                               {"ServiceKey", IB_SA_SR_KEY_F},
                                               {"ServiceName", IB_SA_SR_NAME_F}});
  expect_same_bits(schema_for<NodeRecord>, {{"LID", IB_SA_NR_LID_F},
                                            {"NodeType", IB_SA_NR_TYPE_F},
                                            {"PortGUID", IB_SA_NR_PORT_GUID_F},
                                            {"VendorID", IB_SA_NR_VENDORID_F},
                                            {"NodeDescription", IB_SA_NR_NODEDESC_F}});
}

TEST(SaRecords, McMemberRecordEqualsRdmaCoresStructure) {
  umad_sa_mcmember_record theirs{};
  theirs.sl_flow_hop = umad_sa_mcm_set_sl_flow_hop(3, 0xABCDE, 9);
  theirs.scope_state = umad_sa_mcm_set_scope_state(2, 1);
  McMemberRecord ours;
  ours.set(McMemberRecord::sl, 3).set(McMemberRecord::flow_label, 0xABCDE);
  ours.set(McMemberRecord::hop_limit, 9).set(McMemberRecord::scope, 2);
  ours.set(McMemberRecord::join_state, 1);
  EXPECT_EQ(std::memcmp(ours.data(), &theirs, McMemberRecord::size_bytes), 0);
}

TEST(SaRecords, AttributeIdsAreThoseOfRdmaCore) {
  const std::pair<const char*, int> ids[] = {
      {"NR", UMAD_SA_ATTR_NODE_REC},          {"PIR", UMAD_SA_ATTR_PORT_INFO_REC},
      {"SL2VL", UMAD_SA_ATTR_SLVL_REC},       {"SWIR", UMAD_SA_ATTR_SWITCH_INFO_REC},
      {"LFTR", UMAD_SA_ATTR_LINEAR_FT_REC},   {"RFTR", UMAD_SA_ATTR_RANDOM_FT_REC},
      {"MFTR", UMAD_SA_ATTR_MCAST_FT_REC},    {"SMIR", UMAD_SA_ATTR_SM_INFO_REC},
      {"IIR", UMAD_SA_ATTR_INFORM_INFO_REC},  {"LR", UMAD_SA_ATTR_LINK_REC},
      {"GIR", UMAD_SA_ATTR_GUID_INFO_REC},    {"SR", UMAD_SA_ATTR_SERVICE_REC},
      {"PKTR", UMAD_SA_ATTR_PKEY_TABLE_REC},  {"PR", UMAD_SA_ATTR_PATH_REC},
      {"VLAR", UMAD_SA_ATTR_VL_ARB_REC},      {"MCMR", UMAD_SA_ATTR_MCMEMBER_REC},
      {"TR", UMAD_SA_ATTR_TRACE_REC},         {"MPR", UMAD_SA_ATTR_MULTI_PATH_REC},
      {"SAR", UMAD_SA_ATTR_SERVICE_ASSOC_REC}};
  for (const auto& id : ids) {
    EXPECT_EQ(must(find_attribute(sa_catalogue(), id.first))->id, id.second) << id.first;
  }
}

TEST(SaRecords, ComponentsHaveTheNumbersThatOpenSmGivesThem) {
  const std::tuple<const char*, const char*, unsigned> numbers[] = {
      {"NR", "BaseVersion", 2},
      {"NR", "PortGUID", 8},
      {"NR", "NodeDescription", 14},
      {"PIR", "LID", 5},
      {"PIR", "CapabilityMask", 7},
      {"PIR", "LMC", 20},
      {"PIR", "SubnetTimeOut", 45},
      {"PIR", "LinkRoundTripLatency", 52},
      {"PIR", "LinkSpeedExtEnabled", 57},
      {"PR", "DGID", 2},
      {"PR", "NumbPath", 12},
      {"PR", "PacketLifeTime", 21},
      {"MPR", "SGIDCount", 19},
      {"MPR", "ServiceID56LSB", 21},
      {"SR", "ServiceName", 6},
      {"SR", "ServiceData16", 23},
      {"SR", "ServiceData64", 35},
      {"GIR", "GUID", 4},
      {"MFTR", "BlockNum", 3},
      {"SMIR", "SMState", 6},
      {"IIR", "TrapNumber", 10},
      {"IIR", "ProducerType", 15},
      {"LR", "ToLID", 3}};
  for (const auto& [record, field, number] : numbers) {
    const Schema& schema = *must(find_attribute(sa_catalogue(), record));
    EXPECT_EQ(field_named(schema, field).element_component_mask(0), 1ULL << number) << field;
  }
  EXPECT_EQ(PathRecord::service_id.component_mask, 3);
  EXPECT_EQ(McMemberRecord::proxy_join.component_mask, UMAD_SA_MCM_COMP_MASK_PROXY_JOIN);
  EXPECT_EQ(component_mask_of<OpaNodeRecord>(OpaNodeInfo::node_guid), 0x100);
}

TEST(Query, DerivesItsMaskFromTheFieldsSet) {
  const auto query =
      Query<NodeRecord>{}.where(NodeRecord::lid, Lid{7}).where(NodeInfo::port_guid, Guid{9});
  EXPECT_EQ(query.component_mask, 0x101);
  EXPECT_EQ(query.record[NodeRecord::node_info][NodeInfo::port_guid], Guid{9});
  EXPECT_EQ(Query<ServiceRecord>{}.where(ServiceRecord::service_data32, 2, 1).component_mask,
            1ULL << 33);
  EXPECT_EQ(Query<PortInfoRecord>{}.where(PortInfo::link_speed_ext_active2, 1).unselectable,
            "LinkSpeedExtActive2");
}

TEST(ComponentMatcher, ComparesOnlyTheSelectedComponents) {
  const auto query = Query<NodeRecord>{}
                         .where(NodeInfo::node_type, NodeType::adapter)
                         .where(NodeRecord::node_description, "host 1");
  const ComponentMatcher matcher(schema_for<NodeRecord>, query.record.bytes, query.component_mask);
  NodeRecord record = query.record;
  record.set(NodeRecord::lid, Lid{5}).bytes.back() = 'x';
  EXPECT_TRUE(matcher.matches(record.bytes));
  EXPECT_FALSE(
      matcher.matches(NodeRecord(record).set(NodeInfo::node_type, NodeType::router).bytes));
  EXPECT_FALSE(matcher.matches(record.set(NodeRecord::node_description, "host 10").bytes));
}

TEST(Assignment, TakesNamesAndValuesAsPeopleTypeThem) {
  PathRecord path;
  const auto assign = [&](std::string_view text) {
    return assign_field(schema_for<PathRecord>, path.bytes, text);
  };
  EXPECT_EQ(must(assign("pkey=0xFFFF")), 1 << 13);
  must(assign("dgid=fe80::1:2"));
  must(assign("MTU = 2048b"));
  EXPECT_EQ(path[PathRecord::p_key], default_pkey);
  EXPECT_EQ(path[PathRecord::dgid], Gid::from(default_gid_prefix, Guid{0x10002}));
  EXPECT_EQ(path[PathRecord::mtu], 4);

  EXPECT_EQ(assign("SL=16").error().message, "SL=16: expected a number from 0 to 0xf");
  EXPECT_THAT(assign("SL=-1").error().message, HasSubstr("expected a number"));
  EXPECT_THAT(assign("SL").error().message, HasSubstr("expected Field=value"));
  EXPECT_THAT(assign("=1").error().message, HasSubstr("no such field; it has ServiceID, DGID"));
  EXPECT_THAT(assign("SGID=7").error().message, HasSubstr("expected a GID"));
}

TEST(Assignment, ReachesElementsAndRefusesWhatDoesNotFit) {
  ServiceRecord service;
  const auto assign = [&](const std::string& text) {
    return assign_field(schema_for<ServiceRecord>, service.bytes, text);
  };
  EXPECT_EQ(must(assign("ServiceData8[15]=9")), 1 << 22);
  must(assign("ServiceKey=0x000102030405060708090a0b0c0d0e0f"));
  EXPECT_EQ(service.at(ServiceRecord::service_data8, 15), 9);
  EXPECT_EQ(service[ServiceRecord::service_key][15], 15);
  EXPECT_FALSE(assign("ServiceData8[16]=9"));
  EXPECT_FALSE(assign("ServiceData8=9"));
  EXPECT_FALSE(assign("ServiceKey=0x01"));
  EXPECT_TRUE(assign("ServiceName=" + std::string(64, 'x')));
  EXPECT_FALSE(assign("ServiceName=" + std::string(65, 'x')));
}

TEST(AttributeText, KeepsARemoteNodesTextPlain) {
  NodeRecord record;
  record.set(NodeRecord::node_description, "a\"\x1b[2J\n\xff")
      .set(NodeInfo::node_type, NodeType::switch_node)
      .set(NodeInfo::node_guid, Guid{0xF452'1403'0000'0001});
  EXPECT_THAT(to_text(record), HasSubstr("NodeDescription  a\"\\x1b[2J\\x0a\\xff\n"));
  EXPECT_THAT(to_text(record), HasSubstr("NodeType         2 (Switch)\n"));
  EXPECT_THAT(to_json(record), HasSubstr(R"("NodeDescription": "a\"\u001b[2J\n\ufffd"})"));
  EXPECT_THAT(to_json(record), HasSubstr(R"("NodeGUID": "0xf452140300000001", )"));
}

}  // namespace
}  // namespace madloom
