#include "madloom/umad/umad_port.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>

#include <endian.h>
#include <infiniband/umad.h>
#include <poll.h>
#include <sys/epoll.h>

#include "madloom/umad/umad_adapters.hpp"

namespace madloom {
namespace {

/// A umad address has 16 bits for the LID. Omni-Path's longer ones travel in a GID with this OUI.
constexpr std::uint64_t opa_lid_oui = 0x00066A;

int milliseconds_in(Duration duration) {
  const auto count = std::chrono::ceil<std::chrono::milliseconds>(duration).count();
  return static_cast<int>(std::clamp<std::int64_t>(count, 0, INT_MAX));
}

ib_mad_addr_t to_umad(Address address, const PortStatus& port) {
  if (address.lid > permissive_lid && !address.grh) {
    address.grh =
        GlobalRoute{.gid = Gid::from(port.gid.prefix(), Guid{opa_lid_oui << 40 | raw(address.lid)}),
                    .hop_limit = 1};
  }
  ib_mad_addr_t result{};
  result.qpn = htobe32(address.qpn);
  result.qkey = htobe32(address.qkey);
  result.lid = htobe16(static_cast<std::uint16_t>(raw(address.lid)));
  result.sl = address.sl;
  result.path_bits = address.path_bits;
  result.pkey_index = address.pkey_index;
  if (address.grh) {
    result.grh_present = 1;
    result.gid_index = address.grh->gid_index;
    result.hop_limit = address.grh->hop_limit;
    result.traffic_class = address.grh->traffic_class;
    result.flow_label = htobe32(address.grh->flow_label);
    std::ranges::copy(address.grh->gid.bytes, result.gid);
  }
  return result;
}

Address from_umad(const ib_mad_addr_t& address, const PortStatus& port) {
  Address result{.lid = Lid{be16toh(address.lid)},
                 .qpn = be32toh(address.qpn),
                 .qkey = address.qpn == 0 ? 0 : qp1_qkey,
                 .pkey_index = address.pkey_index,
                 .sl = address.sl,
                 .path_bits = address.path_bits};
  if (address.grh_present == 0) return result;
  result.grh = GlobalRoute{.gid_index = address.gid_index,
                           .hop_limit = address.hop_limit,
                           .traffic_class = address.traffic_class,
                           .flow_label = be32toh(address.flow_label)};
  std::ranges::copy(address.gid, result.grh->gid.bytes.begin());
  const std::uint64_t guid = raw(result.grh->gid.guid());
  if (port.link_layer == LinkLayer::omni_path && guid >> 40 == opa_lid_oui) {
    result.lid = Lid{static_cast<std::uint32_t>(guid)};
  }
  return result;
}

Result<void> check_address(const Address& to, const PortStatus& port) {
  if (to.qpn != 0 && to.qkey != qp1_qkey) {
    return fail(std::errc::invalid_argument, "Linux cannot send a MAD with Q_Key {:#010x}",
                to.qkey);
  }
  if (port.link_layer == LinkLayer::ethernet && !to.grh) {
    return fail(std::errc::invalid_argument,
                "{} port {} is an Ethernet port, which has no LIDs: give a GID", port.adapter_name,
                port.number);
  }
  if (to.lid > permissive_lid && port.link_layer != LinkLayer::omni_path) {
    return fail(std::errc::invalid_argument, "an InfiniBand LID has 16 bits");
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<UmadPort>> UmadPort::open(const PortChoice& choice) {
  const auto adapters = umad_adapters();
  if (!adapters) return fail(adapters.error());
  const auto chosen = choose_port(*adapters, choice);
  if (!chosen) return fail(chosen.error());
  std::unique_ptr<UmadPort> port(new UmadPort(*chosen->general));
  if (auto opened = port->open_device(*chosen->general); !opened) return fail(opened.error());
  if (chosen->subnet == chosen->general) return port;

  if (auto opened = port->open_device(*chosen->subnet); !opened) return fail(opened.error());
  port->either_ = FileDescriptor(epoll_create1(EPOLL_CLOEXEC));
  for (const Device& device : port->devices_) {
    epoll_event event{.events = EPOLLIN};
    if (epoll_ctl(port->either_.get(), EPOLL_CTL_ADD, umad_get_fd(device.id), &event) != 0) {
      return fail_with_errno("cannot watch the two devices of the port");
    }
  }
  return port;
}

Result<void> UmadPort::open_device(const PortStatus& port) {
  errno = 0;
  const int id = umad_open_port(port.adapter_name.c_str(), static_cast<int>(port.number));
  if (id >= 0) {
    devices_.push_back({id});
    return {};
  }
  const bool is_denied = errno == EACCES || errno == EPERM;
  return fail(is_denied ? std::errc::permission_denied : std::errc::no_such_device,
              "cannot open {} port {}: {}", port.adapter_name, port.number,
              is_denied ? "no permission for /dev/infiniband/umad*, which usually needs root"
                        : "it has no umad device; is the ib_umad module loaded?");
}

UmadPort::~UmadPort() {
  for (const Device& device : devices_) umad_close_port(device.id);
}

Result<AgentId> UmadPort::register_agent(const AgentSpec& spec) {
  if (auto checked = check_agent(spec); !checked) return fail(checked.error());
  const auto refuse = [&](std::errc code, std::string_view why) {
    return fail(code, "cannot register for class {:#04x} version {} on {} port {}: {}",
                raw(spec.mgmt_class), spec.class_version, opened_.adapter_name, opened_.number,
                why);
  };
  if (spec.qpn == 0 && !is_subnet_class(spec.mgmt_class)) {
    return refuse(std::errc::invalid_argument, "libibumad gives QP0 only to the subnet classes");
  }
  auto* const place = std::ranges::find_if(agents_, [](const auto& agent) { return !agent; });
  if (place == agents_.end()) return refuse(std::errc::not_enough_memory, "the limit is 32 agents");

  umad_reg_attr attributes{.mgmt_class = raw(spec.mgmt_class),
                           .mgmt_class_version = spec.class_version,
                           .flags = spec.rmpp == RmppMode::user ? std::uint32_t{UMAD_USER_RMPP} : 0,
                           .method_mask = {spec.methods.words[0], spec.methods.words[1]},
                           .oui = spec.oui,
                           .rmpp_version = spec.rmpp == RmppMode::stack};
  Device& device = spec.qpn == 0 ? devices_.back() : devices_.front();
  std::uint32_t number = 0;
  if (const int error = umad_register2(device.id, &attributes, &number); error != 0) {
    const auto code = static_cast<std::errc>(error);
    return refuse(code, error == EINVAL            ? "another agent has one of its methods"
                        : error == EPROTONOSUPPORT ? "the port has no QP for the class"
                                                   : std::make_error_code(code).message());
  }
  const AgentId id{static_cast<std::uint32_t>(place - agents_.begin())};
  device.agents.at(number) = id;
  *place = Agent{spec, &device, static_cast<int>(number)};
  return id;
}

Result<UmadPort::Agent*> UmadPort::find_agent(AgentId agent) {
  if (raw(agent) < agents_.size() && agents_[raw(agent)]) return &*agents_[raw(agent)];
  return fail(std::errc::invalid_argument, "agent {} is not registered", raw(agent));
}

Result<void> UmadPort::unregister_agent(AgentId agent) {
  const auto found = find_agent(agent);
  if (!found) return fail(found.error());
  const Agent removed = **found;
  agents_[raw(agent)].reset();
  if (umad_unregister(removed.device->id, removed.number) == 0) return {};
  return fail_with_errno("cannot unregister an agent");
}

Result<void> UmadPort::send(AgentId agent, const Address& to, Bytes message,
                            const SendOptions& options) {
  const auto found = find_agent(agent);
  if (!found) return fail(found.error());
  const Agent& sender = **found;
  const BaseVersion port_version = newest_base_version(opened_.link_layer);
  if (auto checked = check_message(sender.spec, port_version, message); !checked) return checked;
  if (auto checked = check_address(to, opened_); !checked) return checked;

  sent_.assign(umad_size(), 0);
  sent_.insert(sent_.end(), message.begin(), message.end());
  *umad_get_mad_addr(sent_.data()) = to_umad(to, opened_);
  const int result = umad_send(sender.device->id, sender.number, sent_.data(),
                               static_cast<int>(message.size()), milliseconds_in(options.timeout),
                               static_cast<int>(std::min<unsigned>(options.retries, INT_MAX)));
  Result<void> outcome;
  if (result < 0) outcome = fail_with_errno("the kernel refused the message");
  recycle(sent_);
  return outcome;
}

Result<std::optional<Received>> UmadPort::receive() {
  for (std::size_t tried = 0; tried < devices_.size(); ++tried) {
    next_to_read_ = (next_to_read_ + 1) % devices_.size();
    auto received = receive_from(devices_[next_to_read_]);
    if (!received || *received) return received;
  }
  return std::nullopt;
}

Result<std::optional<Received>> UmadPort::receive_from(Device& device) {
  // Under ibsim a read blocks, whatever the descriptor's flags say.
  if (umad_poll(device.id, 0) == -ETIMEDOUT) return std::nullopt;
  if (received_.size() != umad_size() + opa_mad_bytes)
    received_ = Buffer(umad_size() + opa_mad_bytes);
  int length = opa_mad_bytes;
  int number = umad_recv(device.id, received_.data(), &length, 0);
  if (number == -ENOSPC) {
    received_.resize(umad_size() + length);
    number = umad_recv(device.id, received_.data(), &length, 0);
  }
  if (number == -EAGAIN || number == -EINTR) return std::nullopt;
  if (number < 0) {
    const auto code = static_cast<std::errc>(-number);
    return fail(code, "cannot receive from {} port {}: {}", opened_.adapter_name, opened_.number,
                std::make_error_code(code).message());
  }

  ib_user_mad_t header{};
  std::memcpy(&header, received_.data(), umad_size());
  Received received{.agent = device.agents.at(number),
                    .address = from_umad(header.addr, opened_),
                    .bytes = Bytes(received_).subspan(umad_size(), length)};
  if (header.status != 0) {
    received.outcome = header.status == ETIMEDOUT ? Outcome::timed_out : Outcome::send_failed;
    received.bytes = Bytes(received_).subspan(umad_size(), MadHeader::size_bytes);
    received.options = {std::chrono::milliseconds(header.timeout_ms), header.retries};
  }
  return received;
}

Result<void> UmadPort::wait(TimePoint deadline) {
  const int timeout_ms =
      deadline == never ? -1 : milliseconds_in(std::max(deadline, now()) - now());
  // A device that has failed is readable, and `receive` says why.
  if (either_) {
    pollfd readable{.fd = either_.get(), .events = POLLIN};
    poll(&readable, 1, timeout_ms);
  } else {
    umad_poll(devices_.front().id, timeout_ms);
  }
  return {};
}

int UmadPort::fd() const { return either_ ? either_.get() : umad_get_fd(devices_.front().id); }

Result<PortStatus> UmadPort::status() {
  return umad_port_status(opened_.adapter_name, opened_.number);
}

}  // namespace madloom
