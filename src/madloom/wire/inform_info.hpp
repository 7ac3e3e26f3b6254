#pragma once

#include "madloom/wire/notice.hpp"

namespace madloom {

/// A subscription to notices. All ones is the wildcard for LIDRangeBegin, Type, TrapNumber and
/// ProducerType.
struct InformInfo : Layout<InformInfo, 36> {
  static constexpr std::string_view name = "InformInfo";
  static constexpr std::uint16_t id = 0x03;

  static constexpr F<Gid> gid{"GID", bits(0, 128)};
  static constexpr F<Lid> lid_range_begin{"LIDRangeBegin", bits(128, 16)};
  static constexpr F<Lid> lid_range_end{"LIDRangeEnd", bits(144, 16)};
  static constexpr F<> is_generic{"IsGeneric", bits(176, 8)};
  static constexpr F<> subscribe{"Subscribe", bits(184, 8)};
  static constexpr F<> type{"Type", bits(192, 16)};
  static constexpr F<TrapNumber> trap_number{"TrapNumber", bits(208, 16)};
  static constexpr F<> qpn{"QPN", bits(224, 24)};
  static constexpr F<> resp_time_value{"RespTimeValue", bits(251, 5)};
  static constexpr F<> producer_type{"ProducerType", bits(264, 24)};
  static constexpr auto fields = field_list(
      gid, lid_range_begin, lid_range_end, reserved(160, 16), is_generic, subscribe, type,
      trap_number, qpn, reserved(248, 3), resp_time_value, reserved(256, 8), producer_type);
};
static_assert(fields_tile<InformInfo>());

struct InformInfoRecord : Layout<InformInfoRecord, 60> {
  static constexpr std::string_view name = "InformInfoRecord";
  static constexpr std::uint16_t id = 0xF3;

  static constexpr F<Gid> subscriber_gid{"SubscriberGID", bits(0, 128), component(0)};
  static constexpr F<> number{"Enum", bits(128, 16), component(1)};
  static constexpr Nested<InformInfo> inform_info{24, component(3)};
  static constexpr auto fields = field_list(subscriber_gid, number, reserved(144, 48), inform_info);

  static constexpr auto part(const InformInfo*) { return inform_info; }
};
static_assert(fields_tile<InformInfoRecord>());

}  // namespace madloom
