#pragma once

#include <cstdlib>

#include <gmock/gmock.h>

#include "madloom/client/service.hpp"
#include "madloom/host/open_port.hpp"
#include "madloom/umad/umad_port.hpp"
#include "support/star_fabric.hpp"

namespace madloom {

inline constexpr Service test_service{MgmtClass{0x30}, 1, 0x123456};

inline Buffer counting_bytes(std::size_t size) {
  Buffer bytes(size);
  // A period that no segment size divides, so that a misplaced segment shows.
  for (std::size_t index = 0; index < size; ++index)
    bytes[index] = static_cast<std::uint8_t>(index % 251 + 1);
  return bytes;
}

/// Two ports that reach each other. MADLOOM_TEST_PORTS says of which kind: "local", the default, or
/// "remote" or "umad" for the host's first two adapters.
struct PortPair : testing::Test {
  PortPair() {
    if (kind == "local") star.emplace();
    near = open(0);
    far = open(1);
    to_near = address_of(*near);
    to_far = address_of(*far);
  }

  std::unique_ptr<MadPort> open(unsigned index) {
    if (star) return std::make_unique<LocalPort>(star->fabric, StarFabric::host(index + 1));
    const PortChoice choice{must(host_adapters()).at(index).name};
    if (kind == "umad") return must(UmadPort::open(choice));
    return must(open_port(choice));
  }

  static Address address_of(MadPort& port) {
    const PortStatus status = must(port.status());
    if (status.link_layer != LinkLayer::ethernet) return {status.lid};
    return {.grh = GlobalRoute{status.gid}};
  }

  /// Whether the kernel's MAD layer is behind the ports. It has only RoCE ports to show.
  bool is_kernel() const { return to_far.grh.has_value(); }

  const char* const chosen_kind = std::getenv("MADLOOM_TEST_PORTS");
  const std::string kind = chosen_kind == nullptr ? "local" : chosen_kind;
  std::optional<StarFabric> star;
  std::unique_ptr<MadPort> near;
  std::unique_ptr<MadPort> far;
  Address to_near;
  Address to_far;
};

}  // namespace madloom
