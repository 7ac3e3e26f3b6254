// A vendor class whose Get answers with as many bytes as its modifier asks for.
// With no argument it serves. Given the server's LID, it fetches a megabyte.

#include <string>

#include "madloom/client/client.hpp"
#include "madloom/client/mad_server.hpp"
#include "madloom/host/open_port.hpp"

using namespace madloom;

constexpr Service filler{.mgmt_class = MgmtClass{0x40}, .oui = 0x123456};

Result<void> answer(const Incoming& request) {
  if (request.modifier() > 16 << 20) return request.refuse(MadStatus::invalid_value);
  return request.reply(Buffer(request.modifier(), 'x'), Framing::rmpp);
}

int main(int argc, char** argv) {
  const auto port = open_port().or_throw();
  Client client(*port);
  if (argc == 1) {
    const auto server = MadServer::start(client, {.service = filler}, answer).or_throw();
    fmt::print(stderr, "serving\n");
    client.run_until(never).or_throw();
  } else {
    const Address server = client.address_of(static_cast<Lid>(std::stoi(argv[1]))).or_throw();
    Channel channel(client);
    const Request request{.service = filler, .to = server, .modifier = 1 << 20};
    fmt::print("{} bytes\n", client.run(channel.call(request)).or_throw().size());
  }
}
