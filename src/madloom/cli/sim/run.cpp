#include "madloom/cli/commands.hpp"
#include "madloom/cli/sim/simulator.hpp"

namespace madloom::cli {

void add_sim_run(Command sim) {
  Command command = sim.subcommand("run", "Start a fabric, run a program on it, and stop");
  auto& options = command.state<Simulator::Options>();
  add_fabric_options(command, options.fabric);
  add_attach_options(command, options.attach);
  command.examples({"madloom sim run fat-tree:8 -- ibnetdiscover",
                    "madloom sim run cluster.topo --sm opensm -- saquery NR",
                    "madloom sim run fat-tree:8 --sm none -- opensm -o -f stdout"});
  command.runs([&options] { return Simulator::run(options); });
}

}  // namespace madloom::cli
