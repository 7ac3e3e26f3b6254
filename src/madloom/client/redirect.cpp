#include "madloom/client/redirect.hpp"

#include <algorithm>

#include "madloom/client/channel.hpp"
#include "madloom/wire/class_port_info.hpp"
#include "madloom/wire/opa_attributes.hpp"
#include "madloom/wire/path_records.hpp"
#include "madloom/wire/query.hpp"
#include "madloom/wire/smp.hpp"

namespace madloom {
namespace {

template <class Info>
Redirect read_fields(Bytes data) {
  const auto found = View<Info>::of(data);
  if (!found) return {};
  const View<Info> info = *found;
  Address address{.lid = info[Info::redirect_lid],
                  .sl = static_cast<std::uint8_t>(info[Info::redirect_sl])};
  if (info[Info::redirect_qp] != 0) address.qpn = info[Info::redirect_qp];
  if (info[Info::redirect_q_key] != 0) address.qkey = info[Info::redirect_q_key];
  if (info[Info::redirect_gid] != Gid{}) {
    address.grh = GlobalRoute{.gid = info[Info::redirect_gid],
                              .traffic_class = static_cast<std::uint8_t>(info[Info::redirect_tc]),
                              .flow_label = info[Info::redirect_fl]};
  }
  return {address, info[Info::redirect_p_key]};
}

Task<Result<PathRecord>> find_path(Requester& requester, Gid from, Gid to) {
  const auto sa = requester.sa_address();
  if (!sa) co_return fail(sa.error());
  Query<PathRecord> query;
  query.where(PathRecord::sgid, from).where(PathRecord::dgid, to).where(PathRecord::numb_path, 1);
  // It has its own window, because the redirected requests may fill theirs. If it were redirected
  // by GID too, it would need itself.
  Channel channel(requester, {.max_redirects = 0});
  channel.set_peer(*sa);
  const auto add_mask = [&](MutableBytes message) -> Result<void> {
    Editor<SaHeader>(message).set(SaHeader::component_mask, query.component_mask);
    return {};
  };
  Exchange exchange(channel, request_for(sa_service, Method::get, schema_for<PathRecord>),
                    query.record.bytes, add_mask);
  co_return attribute_of<PathRecord>(co_await exchange);
}

}  // namespace

Redirect read_redirect(Bytes message) {
  const View<MadHeader> header(message);
  const Bytes data = message.subspan(std::min(message.size(), data_offset(header)));
  return has_opa_layout(header) ? read_fields<OpaClassPortInfo>(data)
                                : read_fields<ClassPortInfo>(data);
}

Task<Result<Address>> redirected_address(Requester& requester, Redirect redirect) {
  if (!redirect.names_a_target()) {
    co_return fail(std::errc::bad_message, "redirected to neither a LID nor a GID");
  }
  const auto status = requester.port_status();
  if (!status) co_return fail(status.error());
  const PKey pkey = redirect.pkey == PKey{} ? default_pkey : redirect.pkey;
  const auto pkey_index = find_pkey_index(**status, pkey);
  if (!pkey_index) {
    co_return fail(std::errc::network_unreachable,
                   "redirected to partition {:#06x}, which this port is not in", raw(pkey));
  }
  Address address = redirect.address;
  address.pkey_index = *pkey_index;
  if (address.lid != Lid{} || (*status)->link_layer == LinkLayer::ethernet) co_return address;

  const auto path = co_await find_path(requester, (*status)->gid, address.grh->gid);
  if (!path) {
    co_return fail(path.error().code, "redirected to GID {}, to which no path was found: {}",
                   to_string(address.grh->gid), path.error().message);
  }
  address.lid = (*path)[PathRecord::dlid];
  address.sl = static_cast<std::uint8_t>((*path)[PathRecord::sl]);
  co_return address;
}

std::optional<std::uint16_t> find_pkey_index(const PortStatus& port, PKey pkey) {
  constexpr std::uint16_t full_member = 0x8000;
  for (const int wanted : {raw(pkey) | full_member, raw(pkey) & ~full_member}) {
    const auto found = std::ranges::find(port.pkeys, static_cast<PKey>(wanted));
    if (found != port.pkeys.end()) return static_cast<std::uint16_t>(found - port.pkeys.begin());
  }
  return std::nullopt;
}

}  // namespace madloom
