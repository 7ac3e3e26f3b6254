#include "madloom/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace madloom::cli;
  return Command::run_program(argc, argv, [](Command program) {
    add_ports(program);
    add_discover(program);
    add_diff(program);
    add_counters(program);
    add_check(program);
    add_export(program);
    add_trace(program);
    add_watch(program);
    add_sa(program);
    add_smp(program);
    add_ping(program);
    const Command sim = program.subcommand("sim", "Run programs on a virtual fabric");
    add_sim_run(sim);
    add_sim_serve(sim);
    add_sim_exec(sim);
    add_sim_ctl(sim);
  });
}
