// Checks the position and the size of every field against libibmad's accessors.

#include <gtest/gtest.h>
#include <infiniband/mad.h>

#include "madloom/wire/class_port_info.hpp"
#include "madloom/wire/congestion.hpp"
#include "madloom/wire/detail_counters.hpp"
#include "madloom/wire/node_attributes.hpp"
#include "madloom/wire/notice.hpp"
#include "madloom/wire/port_counters.hpp"
#include "madloom/wire/port_info.hpp"
#include "madloom/wire/rmpp_header.hpp"
#include "madloom/wire/smp.hpp"
#include "madloom/wire/table_attributes.hpp"

namespace madloom {
namespace {

/// For a field that libibmad 44 lacks, or has in the wrong place.
constexpr int none = IB_NO_FIELD;

/// The bits that change what libibmad reads.
BitRange bits_read_by(int field) {
  BitRange range;
  for (unsigned bit = 0; bit < 8 * ib_mad_bytes; ++bit) {
    std::array<std::uint8_t, ib_mad_bytes + 8> mad{};
    std::array<std::uint64_t, ib_mad_bytes / 8> value{};
    store_bits(mad.data(), bits(bit, 1), 1);
    mad_decode_field(mad.data(), static_cast<MAD_FIELDS>(field), value.data());
    if (value == decltype(value){}) continue;
    if (range.size == 0) range.offset = bit;
    range.size = bit + 1 - range.offset;
  }
  return range;
}

void expect_same(std::string_view name, BitRange ours, int theirs) {
  SCOPED_TRACE(name);
  const BitRange range = bits_read_by(theirs);
  EXPECT_EQ(ours.offset, range.offset);
  EXPECT_EQ(ours.size, range.size);
  if (ours.size > 64) return;

  // The bits are the same; this shows that they are read in the same order.
  std::array<std::uint8_t, ib_mad_bytes + 8> mad{};
  const std::uint64_t pattern = 0x0123'4567'89AB'CDE1 & ours.max();
  store_bits(mad.data(), ours, pattern);
  const auto field = static_cast<MAD_FIELDS>(theirs);
  EXPECT_EQ(pattern, ours.size == 64 ? mad_get_field64(mad.data(), 0, field)
                                     : mad_get_field(mad.data(), 0, field));
  EXPECT_EQ(pattern, load_bits(mad.data(), ours));
}

/// `count` of libibmad's fields in a row.
std::vector<int> from(int first, unsigned count = 1) {
  std::vector<int> fields(count);
  for (int& field : fields) field = first++;
  return fields;
}

/// `theirs` has an entry for each field and each array element that is not reserved, in order.
void expect_fields(std::span<const FieldInfo> ours, const std::vector<std::vector<int>>& theirs) {
  std::vector<int> flat;
  for (const auto& run : theirs) flat.insert(flat.end(), run.begin(), run.end());
  std::size_t next = 0;
  for (const FieldInfo& field : ours) {
    for (unsigned index = 0; index < field.count && field.kind != FieldKind::reserved;
         ++index, ++next) {
      ASSERT_LT(next, flat.size()) << field.name;
      if (flat[next] != none) expect_same(field.name, field.element(index), flat[next]);
    }
  }
  EXPECT_EQ(next, flat.size());
}

void expect_whole_array(const FieldInfo& ours, int theirs) {
  expect_same(ours.name, bits(ours.range.offset, ours.end() - ours.range.offset), theirs);
}

TEST(LibibmadFields, CommonHeader) {
  // libibmad splits the method, and knows the class-specific word only as the hop fields.
  expect_fields(MadHeader::fields,
                {{IB_MAD_BASEVER_F, IB_MAD_MGMTCLASS_F, IB_MAD_CLASSVER_F, none, IB_MAD_STATUS_F,
                  none, IB_MAD_TRID_F, IB_MAD_ATTRID_F, IB_MAD_ATTRMOD_F}});
  expect_same("R", bits(MadHeader::method.range.offset, 1), IB_MAD_RESPONSE_F);
  expect_same("Method", bits(MadHeader::method.range.offset + 1, 7), IB_MAD_METHOD_F);
  expect_fields(VendorHeader::fields, {{IB_VEND2_OUI_F}});
}

TEST(LibibmadFields, Smp) {
  expect_fields(DirectedHeader::fields, {{IB_DRSMP_DIRECTION_F, IB_DRSMP_STATUS_F,
                                          IB_DRSMP_HOPPTR_F, IB_DRSMP_HOPCNT_F, IB_MAD_MKEY_F}});
  expect_same("M_Key", Smp::m_key.range, IB_MAD_MKEY_F);
  expect_same("DrSLID", Smp::dr_slid.range, IB_DRSMP_DRSLID_F);
  expect_same("DrDLID", Smp::dr_dlid.range, IB_DRSMP_DRDLID_F);
  EXPECT_EQ(Smp::payload.range.first_byte(), IB_SMP_DATA_OFFS);
  EXPECT_EQ(Smp::payload.range.bytes_touched(), IB_SMP_DATA_SIZE);
  expect_whole_array(Smp::initial_path, IB_DRSMP_PATH_F);
  expect_whole_array(Smp::return_path, IB_DRSMP_RPATH_F);
}

TEST(LibibmadFields, RmppHeader) {
  expect_fields(RmppHeader::fields,
                {from(IB_SA_RMPP_VERS_F, 3),
                 {none, none, none, IB_SA_RMPP_STATUS_F, IB_SA_RMPP_SEGNUM_F, IB_SA_RMPP_LEN_F}});
  RmppHeader header;
  const auto flags = [&] { return mad_get_field(header.data(), 0, IB_SA_RMPP_FLAGS_F); };
  header.set(RmppHeader::active, true);
  EXPECT_EQ(flags(), IB_RMPP_FLAG_ACTIVE);
  header.set(RmppHeader::first, true);
  EXPECT_EQ(flags(), IB_RMPP_FLAG_ACTIVE | IB_RMPP_FLAG_FIRST);
  header.set(RmppHeader::last, true);
  EXPECT_EQ(flags(), IB_RMPP_FLAG_ACTIVE | IB_RMPP_FLAG_FIRST | IB_RMPP_FLAG_LAST);
}

TEST(LibibmadFields, NodeAttributes) {
  expect_fields(NodeDescription::fields, {{IB_NODE_DESC_F}});
  expect_fields(NodeInfo::fields, {from(IB_NODE_FIRST_F, 12)});
  expect_fields(SwitchInfo::fields, {from(IB_SW_FIRST_F, 18)});
  expect_fields(SmInfo::fields, {from(IB_SMINFO_GUID_F, 5)});
}

TEST(LibibmadFields, PortAttributes) {
  // The fields of XDR are newer. A test with the newest infiniband-diags covers them.
  expect_fields(PortInfo::fields, {from(IB_PORT_FIRST_F, 46),
                                   {none, none, none, IB_PORT_LINK_ROUND_TRIP_F},
                                   from(IB_PORT_CAPMASK2_F, 4)});
  // libibmad has each FEC field from HDR on in the other half of its word, one of them on top of
  // EDR's.
  expect_fields(PortInfoExtended::fields, {from(IB_PORT_EXT_FIRST_F, 6), {none, none, none, none}});
  expect_fields(MlnxExtPortInfo::fields, {from(IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F, 4)});
}

TEST(LibibmadFields, Tables) {
  expect_fields(GuidInfo::fields, {from(IB_GI_GUID0_F, 8)});
  expect_whole_array(LinearForwardingTable::ports, IB_LINEAR_FORW_TBL_F);
  expect_whole_array(MulticastForwardingTable::port_masks, IB_MULTICAST_FORW_TBL_F);
  expect_whole_array(VlArbitrationTable::entries, IB_VL_ARBITRATION_TABLE_F);
  EXPECT_EQ(SlToVlTable::lanes.end(), bits_read_by(IB_SLTOVL_MAPPING_TABLE_F).end());
}

TEST(LibibmadFields, NoticeAndClassPortInfo) {
  expect_fields(Notice::fields, {from(IB_NOTICE_IS_GENERIC_F, 8), {none}});
  const auto in_notice = [](const FieldInfo& field) {
    return bits(Notice::data_details.range.offset + field.range.offset, field.range.size);
  };
  expect_same("trap 128", in_notice(LinkTrapDetails::lid), IB_NOTICE_DATA_LID_F);
  expect_same("trap 144", in_notice(LocalChangeDetails::lid), IB_NOTICE_DATA_144_LID_F);
  expect_same("trap 144", in_notice(LocalChangeDetails::capability_mask),
              IB_NOTICE_DATA_144_CAPMASK_F);
  expect_fields(ClassPortInfo::fields, {from(IB_CPI_BASEVER_F, 22)});
}

TEST(LibibmadFields, PortCounters) {
  // libibmad has QP1Dropped in the other half of its word too, on top of VL15Dropped.
  expect_fields(PortCounters::fields,
                {from(IB_PC_FIRST_F, 14), {none}, from(IB_PC_VL15_DROPPED_F, 6)});
  expect_fields(PortCountersExtended::fields, {from(IB_PC_EXT_FIRST_F, 2),
                                               {IB_PC_EXT_COUNTER_SELECT2_F},
                                               from(IB_PC_EXT_XMT_BYTES_F, 8),
                                               from(IB_PC_EXT_ERR_SYM_F, 14)});
}

TEST(LibibmadFields, DetailCounters) {
  const auto expect_counters = [](std::span<const FieldInfo> fields, int first, unsigned count) {
    expect_fields(fields, {from(IB_PC_PORT_SELECT_F, 2), from(first, count)});
  };
  expect_counters(PortRcvErrorDetails::fields, IB_PC_RCV_LOCAL_PHY_ERR_F, 6);
  expect_counters(PortXmitDiscardDetails::fields, IB_PC_XMT_INACT_DISC_F, 4);
  expect_counters(PortOpRcvCounters::fields, IB_PC_PORT_OP_RCV_PKTS_F, 2);
  expect_counters(PortFlowCtlCounters::fields, IB_PC_PORT_XMIT_FLOW_PKTS_F, 2);
  expect_counters(PortVlOpPackets::fields, IB_PC_PORT_VL_OP_PACKETS_FIRST_F, 16);
  expect_counters(PortVlOpData::fields, IB_PC_PORT_VL_OP_DATA_FIRST_F, 16);
  expect_counters(PortVlXmitFlowCtlUpdateErrors::fields,
                  IB_PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_FIRST_F, 16);
  expect_counters(PortVlXmitWaitCounters::fields, IB_PC_PORT_VL_XMIT_WAIT_COUNTERS_FIRST_F, 16);
  expect_counters(SwPortVlCongestion::fields, IB_PC_SW_PORT_VL_CONGESTION_FIRST_F, 16);
  expect_counters(PortRcvConCtrl::fields, IB_PC_RCV_CON_CTRL_FIRST_F, 2);
  expect_counters(PortSlRcvFecn::fields, IB_PC_SL_RCV_FECN_FIRST_F, 16);
  expect_counters(PortSlRcvBecn::fields, IB_PC_SL_RCV_BECN_FIRST_F, 16);
  expect_counters(PortXmitConCtrl::fields, IB_PC_XMIT_CON_CTRL_FIRST_F, 1);
  expect_counters(PortVlXmitTimeCong::fields, IB_PC_VL_XMIT_TIME_CONG_FIRST_F, 15);
  expect_counters(PortXmitDataSl::fields, IB_PC_XMT_DATA_SL_FIRST_F, 16);
  expect_counters(PortRcvDataSl::fields, IB_PC_RCV_DATA_SL_FIRST_F, 16);
  expect_fields(PortExtendedSpeedsCounters::fields, {from(IB_PESC_PORT_SELECT_F, 40)});
  expect_fields(PortSamplesControl::fields, {from(IB_PSC_OPCODE_F, 30)});
}

TEST(LibibmadFields, CongestionControl) {
  expect_fields(CongestionHeader::fields, {{IB_CC_CCKEY_F}});
  expect_fields(CongestionInfo::fields, {from(IB_CC_CONGESTION_INFO_FIRST_F, 2)});
  expect_fields(CongestionKeyInfo::fields, {from(IB_CC_CONGESTION_KEY_INFO_FIRST_F, 4)});
  expect_fields(CongestionLog::fields, {from(IB_CC_CONGESTION_LOG_FIRST_F, 2),
                                        from(IB_CC_CONGESTION_LOG_SWITCH_FIRST_F, 2),
                                        {IB_CC_CONGESTION_LOG_CA_CURRENT_TIMESTAMP_F}});
  expect_fields(SwitchCongestionSetting::fields,
                {from(IB_CC_SWITCH_CONGESTION_SETTING_FIRST_F, 8)});
  expect_same("Port_Control", CaCongestionSetting::port_control.range,
              IB_CC_CA_CONGESTION_SETTING_PORT_CONTROL_F);
  expect_same("Control_Map", CaCongestionSetting::control_map.range,
              IB_CC_CA_CONGESTION_SETTING_CONTROL_MAP_F);
  expect_same("CCTI_Limit", CongestionControlTable::limit.range,
              IB_CC_CONGESTION_CONTROL_TABLE_CCTI_LIMIT_F);
  expect_fields(CongestionTimeStamp::fields, {{IB_CC_TIMESTAMP_F}});
}

TEST(Bits, StoringLeavesTheNeighboursAlone) {
  std::array<std::uint8_t, 4> bytes{0xFF, 0xFF, 0xFF, 0xFF};
  store_bits(bytes.data(), bits(5, 13), 0xE000);
  EXPECT_EQ(bytes, (std::array<std::uint8_t, 4>{0xF8, 0x00, 0x3F, 0xFF}));
}

}  // namespace
}  // namespace madloom
