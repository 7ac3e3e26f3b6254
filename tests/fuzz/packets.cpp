#include "client/scripted_port.hpp"
#include "fuzz/targets.hpp"
#include "madloom/client/client.hpp"
#include "madloom/engine/engine.hpp"
#include "madloom/manager/managed_fabric.hpp"
#include "madloom/wire/attribute_text.hpp"
#include "madloom/wire/catalogue.hpp"
#include "support/results.hpp"

namespace madloom::fuzz {
namespace {

using std::chrono::milliseconds;
constexpr auto sa_class = MgmtClass::subnet_administration;

/// An engine that must end each send once and keep nothing, whatever it is given.
class Subject {
 public:
  Subject() : engine({.port_version = BaseVersion::omni_path, .limits = limits}) {}

  void send(AgentNumber agent, const Address& to, Bytes message, const SendOptions& options) {
    if (const auto id = engine.send(agent, to, message, options, now)) unfinished.push_back(*id);
  }

  void drain() {
    while (const auto transmit = engine.poll_transmit()) {
      require(transmit->bytes.size() <= opa_mad_bytes, "a packet is one MAD");
      engine.handle_transmit_done(transmit->send, now);
    }
    while (const auto event = engine.poll_event()) {
      require(event->bytes.size() >= MadHeader::size_bytes, "an event has a header");
      require(event->bytes.size() <= limits.reassembly_bytes_per_peer, "the limit holds");
      if (event->kind == Event::Kind::message) continue;
      require(std::erase(unfinished, event->send) == 1, "a send ends once");
    }
  }

  void pass(Duration time) {
    const TimePoint end = now + time;
    for (drain(); engine.next_deadline() <= end; drain())
      engine.handle_timeout(now = engine.next_deadline());
    now = end;
  }

  void finish() {
    pass(std::chrono::hours(1));
    require(unfinished.empty() && engine.send_count() == 0, "every send ends");
    require(engine.transfer_count() == 0 && engine.next_deadline() == never, "nothing is kept");
  }

  static constexpr EngineLimits limits{.transfers = 6,
                                       .transfers_per_peer = 3,
                                       .reassembly_bytes = 60'000,
                                       .reassembly_bytes_per_peer = 40'000,
                                       .lingering_transfers = 3};
  Engine engine;
  TimePoint now;
  std::vector<SendId> unfinished;
};

Address address_from(std::uint8_t choice) {
  Address address{.lid = Lid{choice % 3U}, .path_bits = static_cast<std::uint8_t>(choice >> 6)};
  if ((choice & 4) != 0) address.grh.emplace();
  return address;
}

SendOptions options_from(std::uint8_t choice) {
  return {milliseconds(choice % 4 * 100), choice / 4U % 3,
          choice >= 128 ? Backoff::quadratic : Backoff::constant};
}

std::size_t size_from(std::uint8_t choice) { return choice == 0 ? ib_mad_bytes : choice * 9U; }

}  // namespace

void receive_path(Input input) {
  Subject subject;
  const MethodMask methods{Method::get, Method::set, Method::get_table};
  const std::array<AgentSpec, 5> specs{{{sa_class, 2, RmppMode::stack, 0, methods},
                                        {MgmtClass{0x30}, 1, RmppMode::user, 1, methods},
                                        {MgmtClass{0x31}, 1, RmppMode::stack, 1, methods},
                                        {MgmtClass::subnet_directed, 1, RmppMode::none, 0, methods},
                                        {}}};
  for (const AgentSpec& spec : specs) must(subject.engine.register_agent(spec));
  while (!input.empty()) {
    const std::uint8_t action = input.byte();
    const std::uint8_t choice = input.byte();
    const AgentNumber agent{action / 8U % 8};
    if (action % 8 < 3) {
      const Buffer mad = input.padded_chunk(size_from(input.byte()));
      subject.engine.handle_packet({address_from(choice), action % 8 == 0 ? 0U : 1U, mad},
                                   subject.now);
    } else if (action % 8 == 3) {
      const Buffer message = input.padded_chunk(size_from(input.byte()));
      subject.send(agent, address_from(action / 64), message, options_from(choice));
    } else if (action % 8 == 4 && !subject.unfinished.empty()) {
      (void)subject.engine.cancel(subject.unfinished[choice % subject.unfinished.size()]);
    } else if (action % 8 == 5 && subject.engine.unregister_agent(agent)) {
      (void)subject.engine.register_agent(specs[choice % specs.size()]);
    } else {
      subject.pass(milliseconds(choice * choice));
    }
  }
  subject.finish();
}

// Every packet here has the key of a transfer, so that the input goes to the RMPP fields alone.
void rmpp_transfers(Input input) {
  Subject subject;
  const AgentNumber agent =
      must(subject.engine.register_agent({sa_class, 2, RmppMode::stack, 0, {Method::get_table}}));
  const BaseVersion version =
      input.byte() % 2 == 0 ? BaseVersion::infiniband : BaseVersion::omni_path;
  while (!input.empty()) {
    const std::uint8_t action = input.byte();
    const bool is_send = action % 8 == 0;
    Buffer mad(is_send ? SaHeader::size_bytes + input.byte() * 100U : max_mad_bytes(version));
    Editor<MadHeader>(mad)
        .set(MadHeader::base_version, version)
        .set(MadHeader::mgmt_class, sa_class)
        .set(MadHeader::class_version, 2)
        .set(MadHeader::method, (action & 8) != 0 ? Method::get_table : Method::get_table_response)
        .set(MadHeader::tid_high, raw(agent))
        .set(MadHeader::tid_low, action / 16U % 2);
    Editor<RmppHeader> rmpp(mad);
    rmpp.set(RmppHeader::version, supported_rmpp_version).set(RmppHeader::active, true);
    if (is_send) {
      subject.send(agent, {}, mad, options_from(input.byte()));
    } else if (action % 8 == 1) {
      subject.pass(milliseconds(input.byte() * 50));
    } else {
      const std::uint8_t flags = input.byte();
      rmpp.set(RmppHeader::type, static_cast<RmppType>(flags % 5))
          .set(RmppHeader::first, (flags & 64) != 0)
          .set(RmppHeader::last, (flags & 128) != 0)
          .set(RmppHeader::status, static_cast<RmppStatus>(action >= 224 ? input.byte() : 0))
          .set(RmppHeader::segment, input.byte());
      const std::uint32_t length = input.byte();
      rmpp.set(RmppHeader::payload_length, length * (action >= 128 ? 1 + input.byte() * 257U : 1));
      subject.engine.handle_packet({{}, 1, mad}, subject.now);
    }
  }
  subject.finish();
}

// The nodes' own agents, and the built-in SM and SA while the packets change the fabric under them.
void firmware(Input input) {
  const auto fabric = must(ManagedFabric::start("fat-tree:2"));
  const auto port = must(fabric->open_port());
  const std::array agents{must(port->register_agent({.qpn = 0})), must(port->register_agent({}))};
  while (!input.empty()) {
    const std::uint8_t choice = input.byte();
    const Lid lid = choice % 16 == 0 ? permissive_lid : Lid{choice % 16U};
    const Buffer mad = input.padded_chunk(ib_mad_bytes);
    const std::uint32_t qp = is_subnet_class(View<MadHeader>(mad)[MadHeader::mgmt_class]) ? 0 : 1;
    (void)port->send(agents[qp],
                     {.lid = lid, .qpn = qp, .sl = static_cast<std::uint8_t>(choice / 16)}, mad,
                     {milliseconds(10)});
    fabric->fabric().advance_to(port->now() + milliseconds(choice >= 240 ? 1500 : 1));
    while (must(port->receive())) {
    }
  }
}

void sa_replies(Input input) {
  ScriptedPort port;
  const Schema& schema = *sa_catalogue()[input.byte() % sa_catalogue().size()].schema;
  const Method method = input.byte() % 2 == 0 ? Method::get_table : Method::get;
  port.script = [&](const ScriptedPort::Sent& request) {
    const std::uint8_t choice = input.byte();
    if (choice == 0) return port.time_out(request);
    Buffer& reply = port.reply(request, MadStatus::ok);
    const Buffer wanted =
        input.padded_chunk(choice == 1 ? ib_mad_bytes : MadHeader::size_bytes + choice * 3U);
    // The port has matched the TID and the class. All else is the peer's to choose.
    const auto header = MadHeader::from(reply);
    reply = wanted;
    Editor<MadHeader>(reply)
        .set(MadHeader::tid, header[MadHeader::tid])
        .set(MadHeader::mgmt_class, sa_class);
    reply[3] |= response_bit;
  };
  Client client(port);
  const Buffer record(schema.size_bytes);
  std::string shown;
  (void)client.run(client.sa.ask({method, &schema, record}, [&](Bytes found) {
    require(found.size() == schema.size_bytes, "a record is whole");
    append_text(shown, schema, found);
    append_json(shown, schema, found);
  }));
  require(shown.find('\x1b') == std::string::npos, "text from a peer stays text");
}

}  // namespace madloom::fuzz
