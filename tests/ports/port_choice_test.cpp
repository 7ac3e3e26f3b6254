#include "madloom/port/port_choice.hpp"

#include <gmock/gmock.h>

namespace madloom {
namespace {

constexpr std::uint32_t is_sm_disabled = 0x400;

struct PortChoosing : testing::Test {
  PortStatus& add(const std::string& name, unsigned number, PortState state, std::uint64_t guid) {
    if (adapters.empty() || adapters.back().name != name) adapters.push_back({.name = name});
    adapters.back().ports.push_back(
        {.adapter_name = name, .number = number, .state = state, .gid = Gid::from(0, Guid{guid})});
    return adapters.back().ports.back();
  }

  /// "GENERAL SUBNET", or the error.
  std::string choose(const PortChoice& choice = {}) {
    const auto port = choose_port(adapters, choice);
    if (!port) return port.error().message;
    return fmt::format("{}/{} {}/{}", port->general->adapter_name, port->general->number,
                       port->subnet->adapter_name, port->subnet->number);
  }

  std::vector<Adapter> adapters;
};

TEST_F(PortChoosing, PrefersActiveInfiniBandAndTakesEthernetLast) {
  add("mlx5_0", 1, PortState::active, 1).link_layer = LinkLayer::ethernet;
  EXPECT_EQ(choose(), "mlx5_0/1 mlx5_0/1");
  add("mlx5_1", 1, PortState::down, 2);
  EXPECT_EQ(choose(), "mlx5_1/1 mlx5_1/1");
  add("mlx5_2", 1, PortState::init, 3);
  EXPECT_EQ(choose(), "mlx5_2/1 mlx5_2/1");
  add("mlx5_2", 2, PortState::active, 4);
  add("mlx5_3", 1, PortState::active, 5);
  EXPECT_EQ(choose(), "mlx5_2/2 mlx5_2/2");
  EXPECT_EQ(choose({"mlx5_0"}), "mlx5_0/1 mlx5_0/1");
  EXPECT_EQ(choose({.number = 1}), "mlx5_3/1 mlx5_3/1");
}

TEST_F(PortChoosing, PairsSeparateDevicesByPortGuid) {
  add("mlx5_0", 1, PortState::active, 7).capability_mask = is_sm_disabled;
  add("mlx5_1", 1, PortState::active, 8).capability_mask = is_sm_disabled;
  add("smi0", 1, PortState::down, 7);
  add("smi0", 2, PortState::active, 7);
  add("smi0", 3, PortState::active, 7);
  EXPECT_EQ(choose(), "mlx5_0/1 smi0/2");
  EXPECT_EQ(choose({"mlx5_0"}), "mlx5_0/1 smi0/2");
  EXPECT_EQ(choose({"smi0", 3}), "mlx5_0/1 smi0/3");
  EXPECT_EQ(choose({"mlx5_1"}), "mlx5_1/1 mlx5_1/1");
}

TEST_F(PortChoosing, SaysWhatTheHostHas) {
  EXPECT_THAT(choose(), testing::HasSubstr("no InfiniBand adapter"));
  add("mlx5_0", 1, PortState::active, 1);
  EXPECT_EQ(choose({"mlx5_0", 2}), "this host has no mlx5_0 port 2; it has mlx5_0 port 1");
}

}  // namespace
}  // namespace madloom
