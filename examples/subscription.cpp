// Waits until a port leaves the fabric, and says which.

#include "madloom/client/subscription.hpp"

#include "madloom/client/client.hpp"
#include "madloom/host/open_port.hpp"

using namespace madloom;

int main() {
  const auto port = open_port().or_throw();
  Client client(*port);
  const auto departures =
      client.run(Subscription::start(client.sa, {notices_of(TrapNumber::port_out_of_service)}))
          .or_throw();
  fmt::print(stderr, "subscribed\n");

  for (;;) {
    const SubscriptionEvent event = client.run(departures->next()).or_throw();
    if (event.notice) {
      const View<ServiceTrapDetails> details((*event.notice)[Notice::data_details]);
      fmt::print("{} is out of service\n", to_string(details[ServiceTrapDetails::gid]));
      break;
    }
    fmt::print(stderr, "notices may have been missed: {}\n", event.gap);
  }
  client.run(departures->stop()).or_throw();
}
