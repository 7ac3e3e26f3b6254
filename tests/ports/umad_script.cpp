// Makes a fixed series of libibumad calls between the host's first two adapters, and prints each
// result with its errno. The kernel and madloom's libibumad should print the same.

#include <cerrno>
#include <cstring>

#include <fmt/core.h>
#include <infiniband/umad.h>
#include <poll.h>

#include "madloom/wire/rmpp_header.hpp"

namespace madloom {
namespace {

constexpr std::uint8_t vendor_class = 0x30;
constexpr std::uint32_t oui = 0x123456;
constexpr int patience_ms = 20'000;

/// errno means something only after a failure.
int show(std::string_view what, int result, bool has_failed) {
  const char* const error = has_failed && errno != 0 ? strerrorname_np(errno) : "-";
  fmt::print("{}: {} {}\n", what, result, error);
  errno = 0;
  return result;
}

int show(std::string_view what, int result) { return show(what, result, result < 0); }

struct Packet {
  Buffer bytes = Buffer(sizeof(ib_user_mad_t) + 4096);
  int length = ib_mad_bytes;

  MutableBytes mad() { return MutableBytes(bytes).subspan(sizeof(ib_user_mad_t)); }
  Editor<MadHeader> header() { return Editor<MadHeader>(mad()); }
  ib_user_mad_t& umad() { return *reinterpret_cast<ib_user_mad_t*>(bytes.data()); }
};

struct End {
  explicit End(const char* adapter) : id(umad_open_port(adapter, 1)) {
    umad_port_t port{};
    if (id < 0 || umad_get_port(adapter, 1, &port) < 0) std::exit(1);
    address = {.qpn = htobe32(1),
               .qkey = htobe32(qp1_qkey),
               .lid = htobe16(static_cast<std::uint16_t>(port.base_lid))};
    address.grh_present = 1;
    address.hop_limit = 1;
    address.ib_gid.global = {port.gid_prefix, port.port_guid};
    umad_release_port(&port);
  }

  int add(std::string_view what, umad_reg_attr attributes) const {
    std::uint32_t agent = 0;
    const int error = umad_register2(id, &attributes, &agent);
    if (!what.empty()) show(what, error == 0 ? static_cast<int>(agent) : -error, error != 0);
    return error == 0 ? static_cast<int>(agent) : -error;
  }

  void send(std::string_view what, int agent, Packet packet, int timeout_ms,
            int retries = 0) const {
    show(what, umad_send(id, agent, packet.bytes.data(), packet.length, timeout_ms, retries));
  }

  Packet receive(std::string_view what, int room = 4096, int timeout_ms = patience_ms) const {
    Packet packet{.length = room};
    const int agent = show(what, umad_recv(id, packet.bytes.data(), &packet.length, timeout_ms));
    if (agent < 0 && agent != -ENOSPC) return packet;
    fmt::print(
        "{}, contents: length {} umad length {} status {} method {:#x} MAD status {:#x} TID {} QP "
        "{} GRH {}\n",
        what, packet.length, packet.umad().length, packet.umad().status,
        raw(packet.header()[MadHeader::method]), raw(packet.header()[MadHeader::status]),
        packet.header()[MadHeader::tid_low], be32toh(packet.umad().addr.qpn),
        packet.umad().addr.grh_present);
    return packet;
  }

  Packet request_for_me(std::uint32_t tid, Method method = Method::get, int length = 256) const {
    Packet packet{.length = length};
    packet.umad().addr = address;
    packet.header()
        .set(MadHeader::base_version, BaseVersion::infiniband)
        .set(MadHeader::mgmt_class, MgmtClass{vendor_class})
        .set(MadHeader::class_version, 1)
        .set(MadHeader::method, method)
        .set(MadHeader::tid_low, tid);
    Editor<VendorHeader>(packet.mad()).set(VendorHeader::oui, oui);
    return packet;
  }

  int id;
  ib_mad_addr_t address{};
};

umad_reg_attr vendor(std::uint64_t methods = 0) {
  return {vendor_class, 1, 0, {methods, 0}, oui, 1};
}

constexpr std::uint64_t get_and_set = 0b110;

void try_registrations(const End& end) {
  const int first = end.add("register", vendor(get_and_set));
  end.add("register the same method", vendor(0b10));
  end.add("register another version", {vendor_class, 2, 0, {0b10, 0}, oui, 1});
  end.add("register without an OUI", {vendor_class, 1, 0, {0b10, 0}, 0, 0});
  end.add("register RMPP version 2", {vendor_class, 3, 0, {}, oui, 2});
  end.add("register RMPP for performance", {0x04, 1, 0, {}, 0, 1});
  end.add("register a reserved class", {0x50, 1, 0, {}, 0, 0});
  end.add("register class version 0x83", {0x09, 0x83, 0, {}, 0, 0});
  end.add("register an unknown flag", {0x09, 1, 2, {}, 0, 0});
  show("umad_register, RMPP for class 9", umad_register(end.id, 0x09, 1, 1, nullptr));
  show("unregister", umad_unregister(end.id, first));
  show("unregister again", umad_unregister(end.id, first));
  end.send("send with the old id", first, end.request_for_me(1), 0);
  end.send("send with id 32", 32, end.request_for_me(1), 0);
  end.add("register after that", vendor());
  end.add("register for SMPs", {0x81, 1, 0, {}, 0, 0});
  while (end.add("", vendor()) >= 0) {
  }
  end.add("register a 33rd agent", vendor());
  show("close", umad_close_port(end.id));
}

void try_requests(const End& near, const End& far) {
  const int client = near.add("client", vendor());
  near.send("Get that nobody claims", client, far.request_for_me(1), patience_ms);
  near.receive("its answer");
  const int server = far.add("server", vendor(get_and_set));
  near.receive("receive at once from nothing", 256, 0);
  near.receive("receive with a timeout from nothing", 256, 10);
  show("poll nothing", umad_poll(near.id, 10));

  near.send("Get", client, far.request_for_me(2), patience_ms);
  near.send("Get with the same TID", client, far.request_for_me(2), patience_ms);
  show("poll something", umad_poll(far.id, patience_ms));
  pollfd events{.fd = umad_get_fd(far.id), .events = POLLIN};
  show("poll the descriptor", poll(&events, 1, patience_ms));
  far.receive("receive into 255 bytes", 255);
  Packet reply = far.receive("receive the Get");
  reply.header().set(MadHeader::method, Method::get_response);
  far.send("GetResp", server, reply, 0);
  near.receive("receive the GetResp");

  near.send("send 39 bytes", client, far.request_for_me(3, Method::get, 39), 0);
  near.send("send 257 bytes", client, far.request_for_me(3, Method::get, 257), 0);
  near.send("send 40 bytes", client, far.request_for_me(3, Method::get, 40), 30, 1);
  near.receive("its timeout");
  far.receive("its first try");
  reply = far.receive("its second try");
  reply.header().set(MadHeader::method, Method::get_response);
  far.send("late GetResp with a timeout", server, reply, 30);
  far.receive("that timeout");
  near.receive("the late GetResp", 256, 30);

  Packet large = far.request_for_me(4, Method::set, 1064);
  Editor<RmppHeader>(large.mad()).set(RmppHeader::active, true);
  near.send("RMPP Set", client, large, 0);
  far.receive("receive it into 256 bytes", 256);
  far.receive("receive it whole");
}

/// The receiver stops a transfer. The kernel never tells the sender.
void try_stopped_transfer(const End& near, const End& far) {
  const int client = near.add("client of a raw server", vendor());
  const int server =
      far.add("raw server", {vendor_class, 2, UMAD_USER_RMPP, {get_and_set, 0}, oui, 0});
  Packet large = far.request_for_me(5, Method::set, 1064);
  large.header().set(MadHeader::class_version, 2);
  Editor<RmppHeader>(large.mad()).set(RmppHeader::active, true);
  near.send("RMPP Set to it", client, large, 2000);
  Packet stop = far.receive("its first segment");
  stop.header().set(MadHeader::method, Method{0x82});
  Editor<RmppHeader>(stop.mad())
      .set(RmppHeader::type, RmppType::stop)
      .set(RmppHeader::first, false)
      .set(RmppHeader::status, RmppStatus::resources_exhausted);
  far.send("STOP", server, stop, 0);
  near.receive("after a STOP", 256, 2500);
}

}  // namespace
}  // namespace madloom

int main() {
  using namespace madloom;
  char adapters[2][UMAD_CA_NAME_LEN]{};
  if (umad_get_cas_names(adapters, 2) != 2) return 1;
  errno = 0;
  show("open an unknown adapter", umad_open_port("nonesuch", 1), false);
  show("open an unknown port", umad_open_port(adapters[0], 9), false);
  const End crowded(adapters[0]);
  const End near(adapters[0]);
  const End far(adapters[1]);
  errno = 0;
  show("header size", static_cast<int>(umad_size()));
  try_registrations(crowded);
  try_requests(near, far);
  try_stopped_transfer(near, far);
}
