#include "madloom/client/smp_client.hpp"

namespace madloom {

Task<Result<Buffer>> SmpClient::get(Schema schema, SmpRoute route, std::uint32_t modifier) {
  Exchange exchange = prepare(Method::get, schema, route, modifier, {});
  co_return data_of(co_await exchange);
}

Exchange SmpClient::prepare(Method method, const Schema& schema, const SmpRoute& route,
                            std::uint32_t modifier, Bytes data) {
  const Service service{route.is_directed() ? MgmtClass::subnet_directed
                                            : MgmtClass::subnet_lid_routed};
  Request request = request_for(service, method, schema);
  request.to = smp_address(route.start());
  request.modifier = modifier;

  // A purely directed SMP works on a port in any state, so for that an old status will do.
  const bool starts_by_lid = route.start() != permissive_lid;
  Requester& requester = channel_.requester();
  auto status = requester.port_status(starts_by_lid ? std::chrono::seconds(1) : Duration::max());
  if (status && starts_by_lid && (*status)->lid == Lid{}) {
    status = requester.refresh_port_status();
  }
  // Omni-Path checks the P_Key of an SMP.
  if (status && (*status)->link_layer == LinkLayer::omni_path) {
    request.to->pkey_index = find_pkey_index(**status, default_pkey).value_or(0);
  }

  const auto complete = [&](MutableBytes message) -> Result<void> {
    if (!status) return fail(status.error());
    const PortStatus& port = **status;
    if (route.is_directed()) route.write(message, port.lid);
    Editor<DirectedHeader>(message).set(DirectedHeader::m_key, m_key_);
    if (!route.is_valid()) {
      return fail(std::errc::invalid_argument, "a route has at most 63 hops, of ports up to 255");
    }
    if (port.link_layer == LinkLayer::ethernet) {
      return fail(std::errc::not_supported, "{} port {} is an Ethernet port, which has no SMPs",
                  port.adapter_name, port.number);
    }
    if (starts_by_lid && port.lid == Lid{}) {
      return fail(std::errc::network_unreachable,
                  "{} port {} has no LID: is a subnet manager running?", port.adapter_name,
                  port.number);
    }
    return {};
  };
  return {channel_, request, data, complete};
}

}  // namespace madloom
