#include "madloom/cli/tool.hpp"

#include <csignal>

#include "madloom/client/client.hpp"
#include "madloom/fabric/adapters.hpp"
#include "madloom/fabric/local_port.hpp"
#include "madloom/host/open_port.hpp"
#include "madloom/ipc/remote_host.hpp"
#include "madloom/manager/managed_fabric.hpp"

namespace madloom::cli {
namespace {

volatile std::sig_atomic_t is_interrupted = 0;

/// The host that a tool runs on with --sim.
struct PrivateHost {
  Fabric& fabric;
  std::vector<HostAdapter> devices;
  std::vector<Adapter> adapters;  // In the same order.
};

int with_private_host(const std::string& source, const std::function<int(PrivateHost&)>& work) {
  // Inside `sim run`, the environment names a host of that other fabric.
  const RemoteAddress outer = RemoteAddress::from_environment();
  const std::string names = outer.socket.empty() ? outer.host : "";
  const auto started = ManagedFabric::start(source, {.host = names, .host_label = "SIM_HOST"});
  if (!started) return report(started.error(), exit_bad_input);
  ManagedFabric& sim = **started;
  for (const std::string& warning : sim.warnings()) report({{}, "warning: " + warning});

  Fabric& fabric = sim.fabric();
  auto devices = find_host(fabric, names, sim.default_host());
  if (!devices) return report(devices.error(), exit_bad_input);
  PrivateHost host{fabric, std::move(*devices)};
  for (const HostAdapter& device : host.devices) {
    host.adapters.push_back(describe_adapter(fabric, device));
  }
  const int status = work(host);
  return sim.script_error() ? report(*sim.script_error(), exit_bad_input) : status;
}

Result<PortRef> choose_private_port(const PrivateHost& host, const PortChoice& choice) {
  const auto chosen = choose_port(host.adapters, choice);
  if (!chosen) return fail(chosen.error());
  const auto device =
      std::ranges::find(host.devices, chosen->general->adapter_name, &HostAdapter::name);
  return PortRef{device->default_port->node->index, chosen->general->number};
}

int work_on(MadPort& port, const ToolOptions& options, const std::function<int(Client&)>& work) {
  Client client(port);
  for (Channel* channel :
       {&client.sa.channel(), &client.smp.channel(), &client.performance.channel()}) {
    channel->set_options(options.applied_to(channel->options()));
  }
  return work(client);
}

}  // namespace

ChannelOptions ToolOptions::applied_to(ChannelOptions defaults) const {
  if (timeout_ms) defaults.timeout = std::chrono::milliseconds(*timeout_ms);
  if (retries) defaults.retries = *retries;
  return defaults;
}

void add_port_options(Command& command, ToolOptions& options,
                      const std::vector<std::string>& formats) {
  options.format = formats.front();
  command.option("-C,--ca", "NAME", options.port.adapter_name, "the adapter, such as mlx5_0")
      .number("-P,--port", options.port.number, 0, max_port_number, "its port")
      .option("--sim", "TOPOLOGY", options.sim,
              "use a private fabric made from a file or generator")
      .choice("--format", formats, options.format, "how to print the result");
}

void add_tool_options(Command& command, ToolOptions& options,
                      const std::vector<std::string>& formats) {
  constexpr unsigned one_hour_ms = 3'600'000;
  add_port_options(command, options, formats);
  command
      .number("-t,--timeout", options.timeout_ms, 1, one_hour_ms,
              "milliseconds to wait for each try")
      .number("--retries", options.retries, 0, 100, "tries after the first");
}

int with_client(const ToolOptions& options, const std::function<int(Client&)>& work) {
  if (options.sim.empty()) {
    const auto port = open_port(options.port);
    return port ? work_on(**port, options, work) : report(port.error());
  }
  return with_private_host(options.sim, [&](PrivateHost& host) {
    const auto chosen = choose_private_port(host, options.port);
    if (!chosen) return report(chosen.error());
    LocalPort port(host.fabric, *chosen);
    return work_on(port, options, work);
  });
}

int with_adapters(const ToolOptions& options,
                  const std::function<int(const std::vector<Adapter>&)>& work) {
  if (!options.sim.empty()) {
    return with_private_host(options.sim, [&](PrivateHost& host) { return work(host.adapters); });
  }
  const auto adapters = host_adapters();
  return adapters ? work(*adapters) : report(adapters.error());
}

Task<> watch_for_interrupt(Client& client, TaskGroup& tasks) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { is_interrupted = 1; });
  while (is_interrupted == 0) co_await client.sleep_for(std::chrono::milliseconds(200));
  tasks.cancel();
}

int print_data(std::string_view text, int status) {
  const auto printed = print(text);
  return printed ? status : report(printed.error());
}

}  // namespace madloom::cli
