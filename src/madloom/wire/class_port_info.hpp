#pragma once

#include "madloom/wire/layout.hpp"

namespace madloom {

struct ClassPortInfo : Layout<ClassPortInfo, 72> {
  static constexpr std::string_view name = "ClassPortInfo";
  static constexpr std::uint16_t id = 0x01;

  static constexpr F<> base_version{"BaseVersion", bits(0, 8)};
  static constexpr F<> class_version{"ClassVersion", bits(8, 8)};
  static constexpr F<> capability_mask{"CapabilityMask", bits(16, 16), hex};
  static constexpr F<> capability_mask2{"CapabilityMask2", bits(32, 27), hex};
  static constexpr F<> resp_time_value{"RespTimeValue", bits(59, 5)};
  static constexpr F<Gid> redirect_gid{"RedirectGID", bits(64, 128)};
  static constexpr F<> redirect_tc{"RedirectTC", bits(192, 8)};
  static constexpr F<> redirect_sl{"RedirectSL", bits(200, 4)};
  static constexpr F<> redirect_fl{"RedirectFL", bits(204, 20)};
  static constexpr F<Lid> redirect_lid{"RedirectLID", bits(224, 16)};
  static constexpr F<PKey> redirect_p_key{"RedirectP_Key", bits(240, 16)};
  static constexpr F<> redirect_qp{"RedirectQP", bits(264, 24)};
  static constexpr F<> redirect_q_key{"RedirectQ_Key", bits(288, 32), hex};
  static constexpr F<Gid> trap_gid{"TrapGID", bits(320, 128)};
  static constexpr F<> trap_tc{"TrapTC", bits(448, 8)};
  static constexpr F<> trap_sl{"TrapSL", bits(456, 4)};
  static constexpr F<> trap_fl{"TrapFL", bits(460, 20)};
  static constexpr F<Lid> trap_lid{"TrapLID", bits(480, 16)};
  static constexpr F<PKey> trap_p_key{"TrapP_Key", bits(496, 16)};
  static constexpr F<> trap_hl{"TrapHL", bits(512, 8)};
  static constexpr F<> trap_qp{"TrapQP", bits(520, 24)};
  static constexpr F<> trap_q_key{"TrapQ_Key", bits(544, 32), hex};
  static constexpr auto fields =
      field_list(base_version, class_version, capability_mask, capability_mask2, resp_time_value,
                 redirect_gid, redirect_tc, redirect_sl, redirect_fl, redirect_lid, redirect_p_key,
                 reserved(256, 8), redirect_qp, redirect_q_key, trap_gid, trap_tc, trap_sl, trap_fl,
                 trap_lid, trap_p_key, trap_hl, trap_qp, trap_q_key);
};
static_assert(fields_tile<ClassPortInfo>());

}  // namespace madloom
