#include "madloom/client/describe.hpp"

#include "madloom/client/smp_route.hpp"
#include "madloom/wire/sa_header.hpp"

namespace madloom {
namespace {

struct Meaning {
  MadStatus status;
  std::errc code;
  std::string_view text;
};

constexpr Meaning common_meanings[] = {
    {MadStatus::bad_version, std::errc::protocol_not_supported, "the version is not supported"},
    {MadStatus::unsupported_method, std::errc::not_supported, "the method is not supported"},
    {MadStatus::unsupported_attribute, std::errc::not_supported, "the attribute is not supported"},
    {MadStatus::invalid_value, std::errc::invalid_argument, "a field or the modifier is invalid"},
};

constexpr Meaning sa_meanings[] = {
    {sa_status::no_resources, std::errc::no_buffer_space, "the SA is out of resources"},
    {sa_status::invalid_request, std::errc::invalid_argument, "the request is invalid"},
    {sa_status::no_records, std::errc::no_message, "no record matches"},
    {sa_status::too_many_records, std::errc::result_out_of_range, "several records match"},
    {sa_status::invalid_gid, std::errc::invalid_argument, "a GID is invalid"},
    {sa_status::insufficient_components, std::errc::invalid_argument, "more fields must be given"},
    {sa_status::denied, std::errc::permission_denied, "the SA denied it"},
    {sa_status::priority_suggested, std::errc::invalid_argument,
     "the SA suggests another priority"},
};

Meaning meaning_of(MgmtClass mgmt_class, MadStatus status) {
  constexpr unsigned common_code = 0x001C;
  constexpr unsigned class_code = 0x7F00;
  if ((raw(status) & raw(MadStatus::busy)) != 0) {
    return {status, std::errc::device_or_resource_busy, "it stayed busy"};
  }
  for (const Meaning& meaning : common_meanings) {
    if (raw(meaning.status) == (raw(status) & common_code)) return meaning;
  }
  if (mgmt_class == MgmtClass::subnet_administration) {
    for (const Meaning& meaning : sa_meanings) {
      if (raw(meaning.status) == (raw(status) & class_code)) return meaning;
    }
  }
  return {status, std::errc::protocol_error, "refused"};
}

}  // namespace

std::string to_string(Method method) {
  switch (method) {
    case Method::get:
      return "Get";
    case Method::set:
      return "Set";
    case Method::report:
      return "Report";
    case Method::get_table:
      return "GetTable";
    case Method::get_trace_table:
      return "GetTraceTable";
    case Method::get_multi:
      return "GetMulti";
    case Method::remove:
      return "Delete";
    default:
      return fmt::format("Method {:#04x}", raw(method));
  }
}

std::string to_string(const Address& address) {
  std::string text = address.grh && address.lid == Lid{} ? "GID " + to_string(address.grh->gid)
                                                         : fmt::format("LID {}", raw(address.lid));
  if (address.qpn > 1) text += fmt::format(" QP {}", address.qpn);
  return text;
}

std::string describe_request(Bytes message, std::string_view attribute_name, const Address* to) {
  const View<MadHeader> header(message);
  std::string what = attribute_name.empty() ? fmt::format("class {:#04x} attribute {:#06x}",
                                                          raw(header[MadHeader::mgmt_class]),
                                                          header[MadHeader::attribute_id])
                                            : std::string(attribute_name);
  if (const auto modifier = header[MadHeader::attribute_modifier]; modifier != 0) {
    what += modifier < 0x100 ? fmt::format(", {}", modifier) : fmt::format(", {:#x}", modifier);
  }
  std::string text = fmt::format("{}({})", to_string(header[MadHeader::method]), what);
  if (to == nullptr) return text;
  if (header[MadHeader::mgmt_class] != MgmtClass::subnet_directed) {
    return text + " to " + to_string(*to);
  }
  return text + " via " + to_string(SmpRoute::of_request(message, to->lid));
}

Error describe_status(MgmtClass mgmt_class, MadStatus status) {
  const Meaning meaning = meaning_of(mgmt_class, status);
  return {meaning.code, fmt::format("{} (status {:#06x})", meaning.text, raw(status)), raw(status)};
}

Error describe_outcome(const Received& failure, unsigned tries) {
  switch (failure.outcome) {
    case Outcome::timed_out:
      return {std::errc::timed_out,
              fmt::format("no reply after {} {}", tries, tries == 1 ? "try" : "tries")};
    case Outcome::aborted:
      return {std::errc::connection_aborted,
              fmt::format("the transfer ended with RMPP status {}", raw(failure.rmpp_status))};
    case Outcome::cancelled:
      return {std::errc::operation_canceled, "the port cancelled it"};
    default:
      return {std::errc::network_unreachable, "it could not leave the port"};
  }
}

}  // namespace madloom
