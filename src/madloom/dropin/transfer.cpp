// Sending and receiving. OpenSM cancels the thread that waits here, so nothing on the way from
// umad_recv to the wait may be noexcept or hold a lock.

#include <algorithm>
#include <cstring>
#include <thread>

#include <pthread.h>

#include "madloom/dropin/abi.hpp"
#include "madloom/dropin/open_ports.hpp"

namespace madloom::dropin {
namespace {

using std::chrono::milliseconds;

// libibmad waits exactly as long as its send's timeout, and retries only if the timeout record
// comes first. So a wait goes on this much longer while a record is due.
constexpr milliseconds longest_wait_for_due_record(500);
// OpenSM retries a failed receive at once and for ever.
constexpr milliseconds pause_before_error(100);

Address address_of(const ib_mad_addr_t& given) {
  Address address{.lid = Lid{be16toh(given.lid)},
                  .qpn = be32toh(given.qpn),
                  .pkey_index = given.pkey_index,
                  .sl = given.sl,
                  .path_bits = given.path_bits};
  if (given.grh_present == 0) return address;
  address.grh = {
      {}, given.gid_index, given.hop_limit, given.traffic_class, be32toh(given.flow_label)};
  std::copy_n(given.gid, sizeof given.gid, address.grh->gid.bytes.begin());
  return address;
}

void write_header(const Received& record, void* umad) {
  const Address& address = record.address;
  auto& header = *static_cast<ib_user_mad_t*>(umad);
  std::memset(umad, 0, sizeof header);
  header.agent_id = raw(record.agent);
  header.addr.qpn = htobe32(address.qpn);
  header.addr.lid = htobe16(static_cast<uint16_t>(address.lid));
  header.addr.sl = address.sl;
  header.addr.path_bits = address.path_bits;
  header.addr.pkey_index = address.pkey_index;
  if (address.grh) {
    header.addr.grh_present = 1;
    header.addr.gid_index = address.grh->gid_index;
    header.addr.hop_limit = address.grh->hop_limit;
    header.addr.traffic_class = address.grh->traffic_class;
    header.addr.flow_label = htobe32(address.grh->flow_label);
    std::ranges::copy(address.grh->gid.bytes, header.addr.gid);
  }
  if (record.outcome == Outcome::success) {
    header.length = static_cast<uint32_t>(sizeof header + record.bytes.size());
    return;
  }
  header.status = ETIMEDOUT;
  header.timeout_ms = static_cast<uint32_t>(record.options.timeout / milliseconds(1));
  header.retries = record.options.retries;
}

// A kernel reports only timeouts. Here any failure of a timed send is one, or its caller would wait
// for ever.
bool is_reported(const Received& record) {
  return record.outcome == Outcome::success || record.outcome == Outcome::timed_out ||
         record.options.timeout > Duration::zero();
}

Result<std::optional<Received>> next_reported(RemotePort& port) {
  auto record = port.peek();
  for (; record && *record && !is_reported(**record); record = port.peek()) port.pop(**record);
  return record;
}

int nothing_yet(OpenPort& port) {
  return port.remote->channel().has_part_of_record() ? -EINPROGRESS : -EAGAIN;
}

/// One read of the device: the agent's id, or a negative errno.
int read_record(OpenPort& port, void* umad, int& length) {
  const PortLock lock(port.receive_mutex);
  const auto next = next_reported(*port.remote);
  if (!next) return -EIO;
  if (!*next) return nothing_yet(port);
  const Received& record = **next;

  const std::size_t room = std::max(length, 0);
  const BaseVersion version = View<MadHeader>(record.bytes)[MadHeader::base_version];
  const Bytes first_packet =
      record.bytes.first(std::min(record.bytes.size(), max_mad_bytes(version)));
  if (room < first_packet.size()) return -EINVAL;
  write_header(record, umad);
  const bool fits = room >= record.bytes.size();
  std::ranges::copy(fits ? record.bytes : first_packet, static_cast<uint8_t*>(umad_get_mad(umad)));
  length = static_cast<int>(record.bytes.size());
  if (!fits) return -ENOSPC;
  port.remote->pop(record);
  return static_cast<int>(raw(record.agent));
}

int look_for_record(OpenPort& port) {
  const PortLock lock(port.receive_mutex);
  const auto next = next_reported(*port.remote);
  if (!next) return -EIO;
  return *next ? 0 : nothing_yet(port);
}

/// Repeats `attempt` until it gives something other than -EAGAIN, or the time is up.
template <class Attempt>
int wait_and(OpenPort& port, int timeout_ms, Attempt attempt) {
  ::pthread_testcancel();
  const TimePoint asked = timeout_ms < 0 ? never : Clock::now() + milliseconds(timeout_ms);
  TimePoint deadline = asked;
  while (true) {
    int result = attempt();
    // A kernel has a message whole or not at all, so one that has begun to arrive is waited for.
    while (result == -EINPROGRESS) {
      const auto more = port.remote->channel().wait(Clock::now() + longest_wait_for_due_record);
      result = more && !*more ? -EAGAIN : attempt();
    }
    if (result == -EIO) std::this_thread::sleep_for(pause_before_error);
    if (result != -EAGAIN || timeout_ms == 0) return result < 0 ? refuse(-result) : result;

    const auto woken = port.remote->channel().wait(deadline);
    if (!woken && woken.error().code == std::errc::interrupted) {
      errno = EINTR;
      return -EIO;
    }
    if (!woken || *woken) continue;
    if (deadline != asked ||
        !port.remote->expects_timeout_between(asked - longest_wait_for_due_record, asked)) {
      return refuse(ETIMEDOUT);
    }
    deadline = asked + longest_wait_for_due_record;
  }
}

}  // namespace
}  // namespace madloom::dropin

using namespace madloom;
using namespace madloom::dropin;

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  auto& header = *static_cast<ib_user_mad_t*>(umad);
  header.agent_id = agentid;
  header.timeout_ms = timeout_ms;
  header.retries = retries;
  if (umad_debug(-1) > 1) umad_dump(umad);

  const auto port = find_port(portid);
  errno = port ? EINVAL : EBADF;
  if (!port || length < 0) return -EIO;
  const Bytes message(static_cast<const uint8_t*>(umad_get_mad(umad)), length);
  // As in the kernel, a negative timeout is a very long one, and a negative count is no retry.
  const SendOptions options{milliseconds(header.timeout_ms),
                            static_cast<unsigned>(std::max(retries, 0))};
  const PortLock lock(port->send_mutex);
  const auto sent =
      port->remote->send(static_cast<AgentId>(agentid), address_of(header.addr), message, options);
  errno = sent ? 0 : errno_of(sent.error());
  return sent ? 0 : -EIO;
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  if (umad == nullptr || length == nullptr) return refuse(EINVAL);
  const auto port = find_port(portid);
  if (!port) return refuse(EBADF);
  const int result = wait_and(*port, timeout_ms, [&] { return read_record(*port, umad, *length); });
  if (result >= 0) errno = 0;
  return result;
}

int umad_poll(int portid, int timeout_ms) {
  const auto port = find_port(portid);
  if (!port) return refuse(EBADF);
  const int result = wait_and(*port, timeout_ms, [&] { return look_for_record(*port); });
  return result == -EAGAIN ? -ETIMEDOUT : result;
}
