#include <algorithm>

#include "madloom/hardware/service_agents.hpp"
#include "madloom/wire/congestion.hpp"

// The settings are kept and read back. Virtual links never congest, so the log stays empty.
namespace madloom::hardware {
namespace {

constexpr unsigned control_table_blocks = 4;

StoredBlocks::Key key_of(const Request& request, unsigned block = 0) {
  return {MgmtClass::congestion, 0, request.end_port().number, block};
}

std::uint32_t time_stamp(const Request& request) {
  return static_cast<std::uint32_t>(request.now.time_since_epoch() /
                                    std::chrono::nanoseconds(1024));
}

// As M_Key, with one level of protection: a Set always needs the key, and a Get if the bit is set.
bool check_key(const Request& request) {
  using Info = CongestionKeyInfo;
  Node& node = request.node();
  Info info = node.stored.load<Info>(key_of(request));
  if (info[Info::key] == 0) return true;
  if (node.cc_key_lease_ends <= request.now) info.set(Info::protect, false);

  const bool has_key =
      View<CongestionHeader>(request.packet.mad)[CongestionHeader::key] == info[Info::key];
  const bool granted = has_key || (!request.is_set() && !info[Info::protect]);
  if (has_key || node.cc_key_lease_ends <= request.now) node.cc_key_lease_ends = never;
  if (!granted) {
    info.set(Info::violations, std::min(info[Info::violations] + 1, 0xFFFFU));
    const std::chrono::seconds lease(info[Info::lease_period]);
    if (node.cc_key_lease_ends == never && lease.count() != 0) {
      node.cc_key_lease_ends = request.now + lease;
    }
  }
  node.stored.store(key_of(request), info);
  return granted;
}

MadStatus serve_info(const Request& request) {
  CongestionInfo info;
  if (!request.node().is_switch())
    info.set(CongestionInfo::control_table_cap, control_table_blocks);
  return request.answer_read_only(info);
}

MadStatus serve_log(const Request& request) {
  if (request.is_set()) return MadStatus::unsupported_attribute;
  const bool is_switch = request.node().is_switch();
  CongestionLog log;
  log.set(CongestionLog::log_type, is_switch ? 1 : 2)
      .set(is_switch ? CongestionLog::switch_time_stamp : CongestionLog::adapter_time_stamp,
           time_stamp(request));
  log.copy_to(MutableBytes(request.packet.mad).subspan(CongestionHeader::size_bytes));
  return MadStatus::ok;
}

/// Serves a stored attribute of which a Set changes only the parts that `merge` copies.
template <class Attribute, class Merge>
MadStatus serve_merged(const Request& request, unsigned block, Merge merge) {
  auto value = request.node().stored.load<Attribute>(key_of(request, block));
  if (request.is_set()) {
    merge(value, request.given<Attribute>());
    request.node().stored.store(key_of(request, block), value);
  }
  return request.answer(value);
}

MadStatus serve_switch_setting(const Request& request) {
  using S = SwitchCongestionSetting;
  return serve_merged<S>(request, 0, [](S& value, const S& wanted) {
    const auto selects = [&](unsigned bit) { return (wanted[S::control_map] >> bit & 1) != 0; };
    copy_fields(value, wanted, S::control_map);
    if (selects(0)) copy_fields(value, wanted, S::victim_mask);
    if (selects(1)) copy_fields(value, wanted, S::credit_mask);
    if (selects(2)) copy_fields(value, wanted, S::threshold, S::packet_size);
    if (selects(3)) copy_fields(value, wanted, S::cs_threshold, S::cs_return_delay);
    if (selects(4)) copy_fields(value, wanted, S::marking_rate);
  });
}

MadStatus serve_switch_port_setting(const Request& request) {
  using S = SwitchPortCongestionSetting;
  if (request.modifier() > request.node().port_count / S::elements.count) {
    return MadStatus::invalid_value;
  }
  return serve_merged<S>(request, request.modifier(), [](S& value, const S& wanted) {
    for (unsigned port = 0; port < S::elements.count; ++port) {
      const std::uint32_t element = wanted.at(S::elements, port);
      if ((element & S::valid_bit) != 0) value.set(S::elements, port, element);
    }
  });
}

MadStatus serve_adapter_setting(const Request& request) {
  using S = CaCongestionSetting;
  return serve_merged<S>(request, 0, [](S& value, const S& wanted) {
    copy_fields(value, wanted, S::port_control, S::control_map);
    for (unsigned sl = 0; sl < S::entries.count; ++sl) {
      if ((wanted[S::control_map] >> sl & 1) != 0)
        value.set(S::entries, sl, wanted.at(S::entries, sl));
    }
  });
}

MadStatus serve_control_table(const Request& request) {
  if (request.modifier() >= control_table_blocks) return MadStatus::invalid_value;
  return request.answer_stored<CongestionControlTable>(key_of(request, request.modifier()));
}

}  // namespace

std::optional<MadStatus> serve_congestion_control(Request& request) {
  if (!check_key(request)) return std::nullopt;
  const bool is_switch = request.node().is_switch();
  constexpr MadStatus unsupported = MadStatus::unsupported_attribute;
  switch (request.attribute()) {
    case CongestionInfo::id:
      return serve_info(request);
    case CongestionKeyInfo::id:
      return request.answer_stored<CongestionKeyInfo>(key_of(request));
    case CongestionLog::id:
      return serve_log(request);
    case SwitchCongestionSetting::id:
      return is_switch ? serve_switch_setting(request) : unsupported;
    case SwitchPortCongestionSetting::id:
      return is_switch ? serve_switch_port_setting(request) : unsupported;
    case CaCongestionSetting::id:
      return is_switch ? unsupported : serve_adapter_setting(request);
    case CongestionControlTable::id:
      return is_switch ? unsupported : serve_control_table(request);
    case CongestionTimeStamp::id:
      return request.answer_read_only(
          CongestionTimeStamp{}.set(CongestionTimeStamp::time_stamp, time_stamp(request)));
    default:
      return serve_common_attribute(request);
  }
}

}  // namespace madloom::hardware
