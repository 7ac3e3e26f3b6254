#include "madloom/host/private_fabric.hpp"

#include <list>

#include "madloom/manager/managed_fabric.hpp"
#include "madloom/manager/resident_client.hpp"
#include "madloom/topology/load.hpp"

namespace madloom {

struct PrivateFabric::State {
  std::unique_ptr<ManagedFabric> managed;
  std::list<ResidentClient> residents;
};

Result<std::unique_ptr<PrivateFabric>> PrivateFabric::start(std::string_view source,
                                                            const PrivateFabricOptions& options) {
  auto topology = load_topology(source);
  if (!topology) return fail(topology.error());
  return start(std::move(*topology), options);
}

Result<std::unique_ptr<PrivateFabric>> PrivateFabric::start(Topology topology,
                                                            const PrivateFabricOptions& options) {
  const FabricOptions fabric{.timing = options.realistic_timing ? Timing::realistic() : Timing{},
                             .fast_timeouts = options.fast_timeouts,
                             .seed = options.seed,
                             .link_layer = options.link_layer};
  auto managed = ManagedFabric::start(
      std::move(topology), {.fabric = fabric, .host = options.host, .has_sm = options.has_sm});
  if (!managed) return fail(managed.error());
  auto state = std::make_unique<State>();
  state->managed = std::move(*managed);
  return std::unique_ptr<PrivateFabric>(new PrivateFabric(std::move(state)));
}

PrivateFabric::PrivateFabric(std::unique_ptr<State> state) : state_(std::move(state)) {}

PrivateFabric::~PrivateFabric() = default;

Result<std::unique_ptr<MadPort>> PrivateFabric::open_port(std::string_view node) {
  auto port = state_->managed->open_port(node);
  if (!port) return fail(port.error());
  return std::unique_ptr<MadPort>(std::move(*port));
}

Result<Client*> PrivateFabric::add_resident_client(std::string_view node) {
  const auto port = state_->managed->find_port(node);
  if (!port) return fail(port.error());
  return &state_->residents.emplace_back(state_->managed->fabric(), *port).client();
}

Result<std::string> PrivateFabric::control(std::string_view line) {
  return state_->managed->control(line);
}

const std::vector<std::string>& PrivateFabric::warnings() const {
  return state_->managed->warnings();
}

const std::optional<Error>& PrivateFabric::script_error() const {
  return state_->managed->script_error();
}

}  // namespace madloom
