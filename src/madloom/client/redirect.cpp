#include "madloom/client/redirect.hpp"

#include <algorithm>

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

/// A key of zero means the default partition.
Result<std::uint16_t> index_of_partition(Requester& requester, PKey given, std::string_view how) {
  const auto status = requester.port_status();
  if (!status) return fail(status.error());
  const PKey pkey = given == PKey{} ? default_pkey : given;
  if (const auto index = find_pkey_index(**status, pkey)) return *index;
  return fail(std::errc::network_unreachable, "{} partition {:#06x}, which this port is not in",
              how, raw(pkey));
}

Task<Result<PathRecord>> find_path(Requester& requester, Gid to, ChannelOptions options) {
  const auto sa = requester.sa_address();
  if (!sa) co_return fail(sa.error());
  const auto status = requester.port_status();
  if (!status) co_return fail(status.error());
  const Gid from = (*status)->gid;
  Query<PathRecord> query;
  query.where(PathRecord::sgid, from).where(PathRecord::dgid, to).where(PathRecord::numb_path, 1);
  Channel channel(requester, options);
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
  const auto pkey_index = index_of_partition(requester, redirect.pkey, "redirected to");
  if (!pkey_index) co_return fail(pkey_index.error());
  const auto status = requester.port_status();
  if (!status) co_return fail(status.error());
  Address address = redirect.address;
  address.pkey_index = *pkey_index;
  if (address.lid != Lid{} || (*status)->link_layer == LinkLayer::ethernet) co_return address;

  // If this query were redirected by GID too, it would need itself.
  const auto path = co_await address_of_gid(requester, address.grh->gid, {.max_redirects = 0});
  if (!path) {
    co_return fail(path.error().code, "redirected to GID {}, to which no path was found: {}",
                   to_string(address.grh->gid), path.error().message);
  }
  address.lid = path->lid;
  address.sl = path->sl;
  co_return address;
}

Task<Result<Address>> address_of_gid(Requester& requester, Gid gid, ChannelOptions options) {
  const auto path = co_await find_path(requester, gid, options);
  if (!path) co_return fail(path.error());
  const auto index = index_of_partition(requester, (*path)[PathRecord::p_key], "the path is in");
  if (!index) co_return fail(index.error());
  co_return Address{.lid = (*path)[PathRecord::dlid],
                    .pkey_index = *index,
                    .sl = static_cast<std::uint8_t>((*path)[PathRecord::sl])};
}

}  // namespace madloom
