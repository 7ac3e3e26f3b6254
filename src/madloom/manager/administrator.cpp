#include "madloom/manager/administrator.hpp"

#include "madloom/manager/records.hpp"
#include "madloom/wire/class_port_info.hpp"
#include "madloom/wire/path_records.hpp"

namespace madloom::manager {
namespace {

constexpr MethodMask sa_methods{Method::get,       Method::set,    Method::get_table,
                                Method::get_multi, Method::remove, Method::get_trace_table};

ClassPortInfo class_port_info() {
  constexpr unsigned multi_path = 1U << 10;
  constexpr unsigned capability_mask_match = 1U << 13;
  constexpr unsigned multicast_top = 1U << 3;
  constexpr unsigned extended_speeds = 1U << 7;
  constexpr unsigned capability_mask2_match = 1U << 10;
  constexpr unsigned width_2x = 1U << 13;
  constexpr unsigned speed_hdr = 1U << 15;
  constexpr unsigned about_a_quarter_second = 16;
  return ClassPortInfo()
      .set(ClassPortInfo::base_version, raw(BaseVersion::infiniband))
      .set(ClassPortInfo::class_version, sa_class_version)
      .set(ClassPortInfo::capability_mask, multi_path | capability_mask_match)
      .set(ClassPortInfo::capability_mask2,
           multicast_top | extended_speeds | capability_mask2_match | width_2x | speed_hdr)
      .set(ClassPortInfo::resp_time_value, about_a_quarter_second)
      .set(ClassPortInfo::redirect_qp, 1)
      .set(ClassPortInfo::redirect_q_key, qp1_qkey)
      .set(ClassPortInfo::trap_q_key, qp1_qkey);
}

}  // namespace

Administrator::Administrator(Fabric& fabric, const Subnet& subnet, std::function<SmInfo()> sm_info)
    : fabric_(fabric),
      subnet_(subnet),
      sm_info_(std::move(sm_info)),
      // Not the packets' own sequence, or the requests that are lost would be the busy ones.
      chance_(~fabric.options().seed),
      reporter_(fabric, subnet.home().ref()),
      subscribers_(fabric, subnet, reporter_.client()) {}

Result<void> Administrator::serve_at(Port& port) {
  if (!offices_.contains(&port)) {
    auto office = std::make_unique<Office>(fabric_, port.ref());
    auto server =
        MadServer::start(office->resident.client(), {.service = sa_service, .methods = sa_methods},
                         [this, &port](const Incoming& request) { return handle(port, request); });
    if (!server) {
      return fail(server.error().code, "the SA cannot run on {}: {}", name_of(port),
                  server.error().message);
    }
    office->server = std::move(*server);
    offices_.emplace(&port, std::move(office));
  }
  serving_ = &port;
  return {};
}

Result<void> Administrator::handle(const Port& at, const Incoming& request) {
  const auto is = [&](Method method, std::uint16_t attribute_id) {
    return request.method() == method && request.attribute_id() == attribute_id;
  };
  if (&at != serving_) {
    const ClassPortInfo redirect = class_port_info()
                                       .set(ClassPortInfo::redirect_lid, serving_->lid())
                                       .set(ClassPortInfo::redirect_p_key, default_pkey);
    return is(Method::get, ClassPortInfo::id) ? request.reply(redirect.bytes)
                                              : request.refuse(MadStatus::redirect, redirect.bytes);
  }
  if (chance_.happens(busy_share_)) return request.refuse(MadStatus::busy);
  if (is(Method::get, ClassPortInfo::id)) return request.reply(class_port_info().bytes);
  if (!is(Method::set, InformInfo::id)) return answer_query(request);

  if (request.data().size() < InformInfo::size_bytes) {
    return request.refuse(sa_status::invalid_request);
  }
  const auto filter = InformInfo::from(request.data());
  const MadStatus status = subscribers_.change(request.sender(), filter);
  return status == MadStatus::ok ? request.reply(filter.bytes)
                                 : request.refuse(status, filter.bytes);
}

Result<void> Administrator::answer_query(const Incoming& request) {
  const Method method = request.method();
  if (method == Method::get_trace_table) return request.refuse(MadStatus::unsupported_method);
  const RecordKind* kind = record_kind(request.attribute_id());
  const bool method_fits = request.attribute_id() == MultiPathRecord::id
                               ? method == Method::get_multi
                               : method == Method::get || method == Method::get_table;
  if (kind == nullptr || !method_fits) return request.refuse(MadStatus::unsupported_attribute);
  if (request.data().size() < kind->asked.size_bytes) {
    return request.refuse(sa_status::invalid_request);
  }

  Search search{.subnet = subnet_,
                .sm_info = sm_info_(),
                .query = request.data(),
                .component_mask = View<SaHeader>(request.message())[SaHeader::component_mask],
                .modifier = request.modifier(),
                .wants_one = method == Method::get};
  if (const MadStatus status = kind->find(search); status != MadStatus::ok) {
    return request.refuse(status);
  }
  if (!fits_in_table(search.count, kind->given.size_bytes)) {
    return request.refuse(sa_status::no_resources);
  }
  if (!search.wants_one) return request.reply_table(kind->given, search.records);
  if (search.count == 1) return request.reply(search.records);
  return request.refuse(search.count == 0 ? sa_status::no_records : sa_status::too_many_records);
}

}  // namespace madloom::manager
