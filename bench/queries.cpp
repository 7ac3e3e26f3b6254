// Queries per second on one served fabric: a libibmad loop against madloom's client.
// Usage: madloom sim run fat-tree:8 --sm none [--hop-us 1] -- build/bench/queries

#include <algorithm>
#include <ctime>

#include <infiniband/mad.h>

#include "madloom/client/client.hpp"
#include "madloom/host/open_port.hpp"

namespace madloom {
namespace {

constexpr unsigned queries_per_round = 100'000;
constexpr unsigned rounds = 7;

/// Each query is Get(NodeInfo) to one of the eight neighbours of the first switch.
unsigned exit_port(unsigned query) { return query % 8 + 1; }

void ask_through_libibmad(ibmad_port* port) {
  for (unsigned query = 0; query < queries_per_round; ++query) {
    ib_portid_t target{};
    target.drpath = {.cnt = 2, .p = {0, 1, static_cast<std::uint8_t>(exit_port(query))}};
    std::array<std::uint8_t, IB_SMP_DATA_SIZE> info{};
    if (smp_query_via(info.data(), &target, IB_ATTR_NODE_INFO, 0, 0, port) == nullptr) {
      throw std::runtime_error("libibmad got no answer");
    }
  }
}

Task<> keep_asking(Client& client, unsigned& next) {
  const SmpRoute leaf = SmpRoute().then(1);
  while (next < queries_per_round) {
    (co_await client.smp.get<NodeInfo>(leaf.then(exit_port(next++)))).or_throw();
  }
}

void ask_through_madloom(Client& client, std::size_t outstanding) {
  client.smp.channel().set_options({.window = outstanding});
  unsigned next = 0;
  TaskGroup askers(client);
  while (askers.size() < outstanding) askers.spawn(keep_asking(client, next));
  client.run(askers.join()).or_throw();
}

struct Contender {
  std::string name;
  std::function<void()> round;
  std::vector<std::pair<double, double>> costs;  // Wall and CPU, in nanoseconds a query.

  void measure() {
    const TimePoint start = Clock::now();
    const std::clock_t cpu_start = std::clock();
    round();
    const std::chrono::duration<double, std::nano> wall = Clock::now() - start;
    const double cpu = 1e9 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    costs.emplace_back(wall.count() / queries_per_round, cpu / queries_per_round);
    std::ranges::sort(costs);
  }

  std::pair<double, double> median() const { return costs[costs.size() / 2]; }
};

void compare() {
  if (std::getenv("MADLOOM_SOCKET") == nullptr) {
    throw std::runtime_error("this would flood a real fabric: run it under `madloom sim run`");
  }
  std::array<int, 2> classes{IB_SMI_CLASS, IB_SMI_DIRECT_CLASS};
  const std::unique_ptr<ibmad_port, decltype(&mad_rpc_close_port)> theirs(
      mad_rpc_open_port(nullptr, 0, classes.data(), classes.size()), mad_rpc_close_port);
  if (!theirs) throw std::runtime_error("libibmad could not open the port");
  const auto port = open_port().or_throw();
  Client client(*port);

  std::vector<Contender> contenders{{"libibmad loop", [&] { ask_through_libibmad(theirs.get()); }}};
  for (const std::size_t outstanding : {1, 16, 256, 10'000}) {
    contenders.push_back({fmt::format("madloom, {} outstanding", outstanding),
                          [&client, outstanding] { ask_through_madloom(client, outstanding); }});
  }
  // In turns, so that other work on the machine falls on all alike.
  for (unsigned round = 0; round < rounds; ++round) {
    for (Contender& contender : contenders) contender.measure();
  }

  fmt::print("{:28}{:>12}{:>10}{:>15}{:>11}\n", "", "queries/s", "ns each", "client CPU ns",
             "x libibmad");
  for (const Contender& contender : contenders) {
    const auto [wall, cpu] = contender.median();
    fmt::print("{:28}{:12.0f}{:10.0f}{:15.0f}{:11.1f}\n", contender.name, 1e9 / wall, wall, cpu,
               contenders[0].median().first / wall);
  }
  fmt::print("cost with 10,000 outstanding: {:.2f} times that with 16\n",
             contenders[4].median().first / contenders[2].median().first);
}

}  // namespace
}  // namespace madloom

int main() try { madloom::compare(); } catch (const std::exception& error) {
  fmt::print(stderr, "queries: {}\n", error.what());
  return 1;
}
