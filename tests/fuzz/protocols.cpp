#include <sys/socket.h>

#include "fuzz/targets.hpp"
#include "madloom/base/text.hpp"
#include "madloom/ipc/host_description.hpp"
#include "madloom/manager/managed_fabric.hpp"
#include "madloom/server/session.hpp"
#include "madloom/topology/json.hpp"
#include "madloom/topology/load.hpp"
#include "madloom/topology/text_reader.hpp"
#include "madloom/topology/text_writer.hpp"
#include "support/results.hpp"

namespace madloom::fuzz {
namespace {

std::array<FileDescriptor, 2> socket_pair(int type) {
  std::array<int, 2> ends{};
  require(::socketpair(AF_UNIX, type, 0, ends.data()) == 0, "a socket pair can be made");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Topology small_topology() {
  static const Topology topology = must(load_topology("fat-tree:2"));
  return topology;
}

}  // namespace

// A client writes what it likes into the memory that it shares with the server.
void ring(Input input) {
  static EventLoop loop;
  Fabric fabric(small_topology());
  const FileDescriptor memory = must(ipc::create_shared_port());
  const ipc::SharedMapping client = must(ipc::map_shared_port(memory));
  auto doorbell = socket_pair(SOCK_STREAM);
  {
    ServedPort port(fabric, {0, 1}, loop, must(ipc::map_shared_port(memory)),
                    std::move(doorbell[0]), {[](ServedPort&) {}, [] {}});
    must(port.endpoint().register_agent({MgmtClass::subnet_directed}));
    must(port.endpoint().register_agent({MgmtClass::subnet_administration, 2, RmppMode::stack}));
    ipc::RingWriter writer(client->to_server);
    while (!input.empty()) {
      const std::uint8_t action = input.byte();
      const auto nudge = [&](std::atomic<std::uint64_t>& position) {
        position += static_cast<std::uint64_t>(static_cast<std::int8_t>(input.byte()))
                    << input.byte() % 64;
      };
      if (action % 8 == 0) nudge(client->to_server.written);
      if (action % 8 == 1) nudge(client->to_client.read);
      if (action % 8 == 2) client->client_sleepers = client->client_was_rung = input.byte();
      if (action % 8 == 3)
        fabric.advance_to(fabric.now() + std::chrono::milliseconds(input.byte()));
      if (action % 8 >= 4) {
        writer.write(action % 8 == 4 ? Buffer(action * 16U)
                                     : input.padded_chunk(action >= 128 ? 256 : 64));
        writer.publish();
      }
      port.exchange();
      port.flush();
      if (!port.check_activity()) (void)port.try_to_rest();
    }
    port.drain();
  }
  loop.poll();
  require(fabric.stats().agents == 0 && fabric.stats().unfinished_sends == 0,
          "a client leaves nothing");
}

// Requests on the socket, with the control language inside them, and a reply as a client reads it.
void control_protocol(Input input) {
  (void)ipc::decode_adapters(input.text());
  static EventLoop loop;
  Fabric fabric(small_topology());
  control::Interpreter interpreter(fabric);
  IssmFiles issm_files(fabric, loop, "/nonexistent");
  Session::Services services{fabric, interpreter, loop, issm_files, "/nonexistent", {0, 1}};
  auto ends = socket_pair(SOCK_SEQPACKET | SOCK_NONBLOCK);
  std::unique_ptr<Session> session;
  session =
      std::make_unique<Session>(services, std::move(ends[0]),
                                ServedPort::Hooks{[](ServedPort&) {}, [&] { session.reset(); }});
  std::vector<ipc::SocketMessage> replies;
  while (!input.empty() && session && replies.size() < 50) {
    (void)ipc::send_message(ends[1].get(), input.chunk());
    loop.poll();
    auto reply = ipc::receive_message(ends[1].get(), 64);
    require(reply || !session, "a request is answered, or its client is dropped");
    if (reply) replies.push_back(std::move(*reply));
  }
}

void topology_reader(Input input) {
  // An include would read whatever file the fuzzer happens to name.
  const std::string_view text = input.text();
  for (std::size_t start = 0; start < text.size(); ++start) {
    if (equal_ignoring_case(text.substr(start, 7), "include")) return;
  }
  auto topology = parse_topology(text, "fuzz");
  if (!topology)
    return require(topology.error().message.find('\x1b') == std::string::npos,
                   "a message is plain text");
  const auto keeps_all = [&](auto save) {
    const std::string saved = save(*topology);
    const auto again = parse_topology(saved, "saved");
    return again && again->nodes.size() == topology->nodes.size() && save(*again) == saved;
  };
  require(keeps_all([](const Topology& each) { return to_text(each); }), "text opens as saved");
  require(keeps_all([](const Topology& each) { return to_json(each, {}); }), "JSON opens as saved");
  (void)ManagedFabric::start(std::move(*topology));
}

}  // namespace madloom::fuzz
