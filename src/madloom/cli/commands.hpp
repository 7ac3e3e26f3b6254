#pragma once

#include "madloom/cli/command.hpp"

// Each of these declares one command under its parent, and lives in the file of that name.
namespace madloom::cli {

void add_ports(Command program);
void add_discover(Command program);
void add_diff(Command program);
void add_counters(Command program);
void add_check(Command program);
void add_export(Command program);
void add_trace(Command program);
void add_watch(Command program);
void add_sa(Command program);
void add_smp(Command program);
void add_ping(Command program);
void add_sim_run(Command sim);
void add_sim_serve(Command sim);
void add_sim_exec(Command sim);
void add_sim_ctl(Command sim);

}  // namespace madloom::cli
