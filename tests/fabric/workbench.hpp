#pragma once

#include <gtest/gtest.h>

#include "madloom/control/interpreter.hpp"
#include "madloom/fabric/local_port.hpp"
#include "madloom/topology/text_reader.hpp"
#include "madloom/wire/port_counters.hpp"
#include "madloom/wire/smp.hpp"
#include "support/results.hpp"

namespace madloom {

using namespace std::chrono_literals;

/// Two switches with two cables between them. Adapter a is on the left, and has its second port on
/// the right, with adapter b and a router.
inline constexpr std::string_view small_fabric = R"(
vendid=0x2c9
Switch 8 "left" # "left switch" enhanced port 0 lid 10 lmc 0
[1] "a"[1] # lid 1 4xHDR
[5] "right"[6] # lid 11 4xHDR
[7] "right"[7] # lid 11 4xFDR10

Switch 8 "right" # "right switch" base port 0 lid 11 lmc 0
[2] "b"[1] # lid 2 4xHDR
[3] "a"[2] # lid 3 4xHDR
[4] "router"[1] # lid 4 4xXDR
[6] "left"[5] # lid 10 4xHDR
[7] "left"[7] # lid 10 4xFDR10

Ca 2 "a"
[1] "left"[1] # lid 1 lmc 0 "" lid 10 4xHDR
[2] "right"[3] # lid 3 lmc 0 "" lid 11 4xHDR

Ca 1 "b"
[1] "right"[2] # lid 2 lmc 0 "" lid 11 4xHDR

Rt 1 "router"
[1] "right"[4] # lid 4 lmc 0 "" lid 11 4xXDR
)";

inline constexpr Lid lid_a{1}, lid_b{2}, lid_left{10}, lid_right{11};

/// Where a request goes: to a LID, along a path, or both.
struct Route {
  Route(Lid target, std::vector<unsigned> then = {}) : lid(target), path(std::move(then)) {}
  Route(std::initializer_list<unsigned> ports) : path(ports) {}

  Lid lid = permissive_lid;
  std::vector<unsigned> path;
};

/// The small fabric in virtual time. The test sits on adapter a and does an SM's work by hand.
class Workbench {
 public:
  explicit Workbench(const FabricOptions& options = {})
      : fabric(must(parse_topology(small_fabric, "small")), options),
        home(fabric, port("a[1]").ref()) {
    smi_ = must(home.register_agent(
        {.mgmt_class = MgmtClass::subnet_lid_routed, .methods = {Method::trap}}));
    gsi_ = must(home.register_agent({}));
  }

  hardware::Port& port(std::string_view name) {
    const NodeName found = must(fabric.network().find(name));
    return fabric.network()[{found.node, found.port.value()}];
  }

  std::string control(std::string_view line) { return must(interpreter.execute(line)).text; }
  void pass(Duration time) { fabric.advance_to(fabric.now() + time); }
  std::uint64_t lost(hardware::Loss reason) { return fabric.transit().stats().lost(reason); }

  /// Sends a request and does not wait.
  void post(const Route& to, MgmtClass mgmt_class, Method method, std::uint16_t attribute,
            std::uint32_t modifier, Bytes data) {
    const bool is_smp = is_subnet_class(mgmt_class);
    const bool is_directed = is_smp && (to.lid == permissive_lid || !to.path.empty());
    Smp mad;
    Editor<MadHeader> header(mad.bytes);
    header.set(MadHeader::base_version, BaseVersion::infiniband)
        .set(MadHeader::mgmt_class, is_directed ? MgmtClass::subnet_directed : mgmt_class)
        .set(MadHeader::class_version, mgmt_class == MgmtClass::congestion ? 2 : class_version)
        .set(MadHeader::method, method)
        .set(MadHeader::tid, ++last_tid_)
        .set(MadHeader::attribute_id, attribute)
        .set(MadHeader::attribute_modifier, modifier);
    mad.set(Smp::m_key, key);
    std::ranges::copy(data, mad.data() + 64);
    if (is_directed) {
      Editor<DirectedHeader>(mad.bytes).set(DirectedHeader::hop_count,
                                            static_cast<unsigned>(to.path.size()));
      mad.set(Smp::dr_slid, to.lid == permissive_lid ? permissive_lid : lid_a)
          .set(Smp::dr_dlid, suffix);
      for (unsigned hop = 0; hop < to.path.size(); ++hop)
        mad.set(Smp::initial_path, hop + 1, to.path[hop]);
    }
    Address address = is_smp ? smp_address(to.lid) : service_address;
    address.lid = to.lid;
    must(home.send(is_smp ? smi_ : gsi_, address, mad.bytes, {100ms}));
  }

  /// The next response, or nothing for a timeout. Traps that come meanwhile are kept.
  std::optional<Buffer> await() {
    while (true) {
      const auto received = must(home.receive());
      if (!received) {
        must(home.wait(never));
      } else if (received->outcome != Outcome::success) {
        return std::nullopt;
      } else if (View<MadHeader>(received->bytes)[MadHeader::method] != Method::trap) {
        return Buffer(received->bytes.begin(), received->bytes.end());
      } else {
        traps_.emplace_back(received->bytes.begin(), received->bytes.end());
      }
    }
  }

  /// The reply's attribute, if one came. Its status is left in `status`.
  template <class A>
  std::optional<A> ask(const Route& to, Method method, std::uint32_t modifier, const A& value,
                       MgmtClass mgmt_class = MgmtClass::subnet_lid_routed) {
    post(to, mgmt_class, method, A::id, modifier, value.bytes);
    const auto reply = await();
    if (!reply) return std::nullopt;
    status = View<DirectedHeader>(*reply)[DirectedHeader::status];
    return A::from(Bytes(*reply).subspan(64));
  }

  bool answers(const Route& to) { return ask(to, Method::get, 0, NodeInfo{}).has_value(); }

  template <class A>
  A get(const Route& to, std::uint32_t modifier = 0) {
    return ask(to, Method::get, modifier, A{}).value();
  }

  template <class A>
  MadStatus set(const Route& to, std::uint32_t modifier, const A& value) {
    ask(to, Method::set, modifier, value).value();
    return status;
  }

  /// Reads PortInfo and writes it back with one field changed, as an SM does.
  template <class T>
  MadStatus change(const Route& to, unsigned number, const PortInfo::F<T>& field,
                   std::type_identity_t<T> value) {
    auto info = get<PortInfo>(to, number);
    info.set(PortInfo::port_state, PortState::no_change)
        .set(PortInfo::physical_state, PhysicalState::no_change);
    return set(to, number, info.set(field, value));
  }

  template <class A = PortCounters>
  std::optional<A> counters(Lid lid, unsigned number, Method method = Method::get, A request = {}) {
    return ask(lid, method, 0, request.set(A::port_select, number), MgmtClass::performance);
  }

  void set_routes(const Route& to,
                  std::initializer_list<std::pair<unsigned, unsigned>> lids_and_ports) {
    LinearForwardingTable table;
    table.bytes.fill(LinearForwardingTable::no_route);
    for (const auto& [lid, number] : lids_and_ports)
      table.set(LinearForwardingTable::ports, lid, number);
    set(to, 0, table);
    set(to, 0,
        SwitchInfo{}
            .set(SwitchInfo::linear_fdb_top, Lid{63})
            .set(SwitchInfo::port_state_change, true));
  }

  /// Routes the fabric, and makes every port active with adapter a as its SM.
  void bring_up() {
    set_routes({1}, {{1, 1}, {2, 5}, {3, 5}, {4, 5}, {10, 0}, {11, 5}});
    set_routes({1, 5}, {{1, 6}, {2, 2}, {3, 3}, {4, 4}, {10, 6}, {11, 0}});
    for (hardware::Port& each : fabric.network().ports()) {
      if (each.is_end_port()) each.info.set(PortInfo::master_sm_lid, lid_a);
      if (each.state() == PortState::init) each.info.set(PortInfo::port_state, PortState::active);
    }
  }

  /// The traps that have come since the last call.
  std::vector<Buffer> traps() {
    while (const auto received = must(home.receive()))
      traps_.emplace_back(received->bytes.begin(), received->bytes.end());
    return std::exchange(traps_, {});
  }

  void repress(Buffer trap) {
    Editor<MadHeader>(trap).set(MadHeader::method, Method::trap_repress);
    must(home.send(smi_, smp_address(notice_of(trap)[Notice::issuer_lid]), trap, {}));
  }

  static Notice notice_of(const Buffer& trap) { return Notice::from(Bytes(trap).subspan(64)); }

  Fabric fabric;
  control::Interpreter interpreter{fabric};
  LocalPort home;
  MadStatus status{};
  // What the next requests carry.
  std::uint64_t key = 0;
  unsigned class_version = 1;
  Lid suffix = permissive_lid;
  Address service_address;

 private:
  AgentId smi_{};
  AgentId gsi_{};
  std::uint64_t last_tid_ = 0;
  std::vector<Buffer> traps_;
};

}  // namespace madloom
