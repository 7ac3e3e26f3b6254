#include "madloom/manager/managed_fabric.hpp"

#include <algorithm>
#include <iterator>

#include "madloom/fabric/adapters.hpp"
#include "madloom/topology/load.hpp"

namespace madloom {

Result<std::unique_ptr<ManagedFabric>> ManagedFabric::start(std::string_view source,
                                                            const ManagedFabricOptions& options) {
  auto topology = load_topology(source);
  if (!topology) return fail(topology.error());
  return start(std::move(*topology), options);
}

Result<std::unique_ptr<ManagedFabric>> ManagedFabric::start(Topology topology,
                                                            const ManagedFabricOptions& options) {
  if (topology.nodes.empty()) return fail(std::errc::invalid_argument, "the topology has no nodes");
  std::unique_ptr<ManagedFabric> made(new ManagedFabric(std::move(topology), options.fabric));
  if (auto up = made->bring_up(options); !up) return fail(up.error());
  return made;
}

ManagedFabric::ManagedFabric(Topology topology, const FabricOptions& options)
    : fabric_(std::move(topology), options),
      script_(interpreter_, [this](const Result<control::Output>& output) {
        if (!output) script_error_ = output.error();
      }) {}

Result<void> ManagedFabric::bring_up(const ManagedFabricOptions& options) {
  const auto adapters = find_host(fabric_, options.host, *fabric_.network().find_end_port({}));
  if (!adapters) {
    return fail(adapters.error().code, "{}: {}", options.host_label, adapters.error().message);
  }
  default_host_ = adapters->front().default_port->ref();
  if (options.has_sm) {
    auto sm = BuiltinSm::start(interpreter_, default_host_);
    if (!sm) return fail(sm.error());
    sm_ = std::move(*sm);
  } else {
    BuiltinSm::add_refusing_commands(interpreter_);
  }

  const Topology& topology = fabric_.network().topology();
  if (auto read = script_.append(topology.commands); !read) return read;
  fabric_.run();
  if (script_error_) return fail(*script_error_);
  warnings_ = topology.warnings;
  if (sm_) std::ranges::move(sm_->warnings(), std::back_inserter(warnings_));
  return {};
}

Result<PortRef> ManagedFabric::find_port(std::string_view node) {
  if (node.empty()) return default_host_;
  return fabric_.network().find_end_port(node);
}

Result<std::unique_ptr<LocalPort>> ManagedFabric::open_port(std::string_view node) {
  const Result<PortRef> port = find_port(node);
  if (!port) return fail(port.error());
  return std::make_unique<LocalPort>(fabric_, *port);
}

Result<std::string> ManagedFabric::control(std::string_view line) {
  auto output = interpreter_.execute(line);
  if (!output) return fail(output.error());
  fabric_.advance_to(fabric_.now() + output->pause);
  return std::move(output->text);
}

}  // namespace madloom
