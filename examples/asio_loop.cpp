// Hosts a client in an Asio event loop. Any other loop needs the same three things: a descriptor to
// watch, a timer, and a call of `step`.

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/steady_timer.hpp>

#include "madloom/base/text.hpp"
#include "madloom/client/client.hpp"
#include "madloom/host/open_port.hpp"

using namespace madloom;

class AsioHost {
 public:
  AsioHost(asio::io_context& loop, Requester& requester)
      : requester_(requester), readable_(loop, dup(requester.fd())), timer_(loop) {}

  /// Also call it after spawning a task from outside the requester.
  void step() {
    requester_.step(Clock::now()).or_throw();
    const auto again = [this](asio::error_code error) {
      if (!error) step();
    };
    readable_.cancel();
    readable_.async_wait(asio::posix::descriptor_base::wait_read, again);
    timer_.expires_at(requester_.next_deadline());
    timer_.async_wait(again);
  }

 private:
  Requester& requester_;
  asio::posix::stream_descriptor readable_;
  asio::steady_timer timer_;
};

Task<> name_the_neighbour(Client& client, asio::io_context& loop) {
  co_await client.sleep_for(std::chrono::milliseconds(10));
  const auto name = co_await client.smp.get<NodeDescription>(SmpRoute().then(1));
  fmt::print("{}\n", name ? printable((*name)[NodeDescription::text]) : name.error().message);
  loop.stop();
}

int main() {
  const auto port = open_port().or_throw();
  Client client(*port);
  asio::io_context loop;
  AsioHost host(loop, client);
  TaskGroup tasks(client);
  tasks.spawn(name_the_neighbour(client, loop));
  host.step();
  loop.run();
}
