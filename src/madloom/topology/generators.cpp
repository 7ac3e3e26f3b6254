#include "madloom/topology/generators.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <span>

#include "madloom/base/bytes.hpp"
#include "madloom/base/text.hpp"
#include "madloom/topology/generator_spec.hpp"

namespace madloom {
namespace {

constexpr LinkRate hdr{LinkWidth::x4, LinkSpeed::hdr};
constexpr LinkRate ndr{LinkWidth::x4, LinkSpeed::ndr};

template <class... Args>
Failure refuse(fmt::format_string<Args...> format, Args&&... args) {
  return fail(std::errc::invalid_argument, format, std::forward<Args>(args)...);
}

std::uint64_t divide_up(std::uint64_t count, std::uint64_t each) {
  return (count + each - 1) / each;
}

/// Adds nodes with the identities of Mellanox adapters and switches, and cables them.
class Builder {
 public:
  explicit Builder(LinkRate rate) : rate_(rate) {}

  NodeIndex add_adapter(std::string description, unsigned ports = 1) {
    return add(NodeType::adapter, std::move(description), ports);
  }

  NodeIndex add_switch(std::string description, unsigned ports) {
    return add(NodeType::switch_node, std::move(description), ports);
  }

  NodeIndex add_host(unsigned ports = 1) {
    return add_adapter(fmt::format("host{:05} mlx5_0", topology_.nodes.size()), ports);
  }

  /// Hosts come first, so host N is node N.
  void add_hosts(std::uint64_t count) {
    while (topology_.nodes.size() < count) add_host();
  }

  /// A node grows to have the port.
  void connect(PortRef one, PortRef other, std::optional<LinkRate> rate = {}) {
    for (const auto& [near, far] : {std::pair(one, other), std::pair(other, one)}) {
      auto& ports = topology_.nodes[near.node].ports;
      if (ports.size() <= near.number) ports.resize(near.number + 1);
      ports[near.number] = {.rate = rate.value_or(rate_), .peer = far};
    }
  }

  Result<Topology> finish() && {
    if (auto fits = check_lid_count(lids_needed(topology_)); !fits) return fail(fits.error());
    fill_in_ports(topology_);
    return std::move(topology_);
  }

 private:
  NodeIndex add(NodeType type, std::string description, unsigned ports) {
    const bool is_switch = type == NodeType::switch_node;
    const Guid guid{(is_switch ? 0x0002'C903'00F0'0000 : 0x0002'C903'0010'0000) + guids_used_};
    guids_used_ += is_switch ? 2 : ports + 1;
    topology_.nodes.push_back({.type = type,
                               .id = standard_id(type, guid),
                               .description = std::move(description),
                               .guid = guid,
                               .system_image_guid = guid,
                               .vendor_id = 0x2C9,
                               .device_id = static_cast<std::uint16_t>(is_switch ? 0xD2F0 : 0x101B),
                               .enhanced_port0 = is_switch,
                               .ports = std::vector<Topology::Port>(ports + 1)});
    return static_cast<NodeIndex>(topology_.nodes.size() - 1);
  }

  Topology topology_;
  LinkRate rate_;
  std::uint64_t guids_used_ = 0;
};

/// Adds spines and leaves, each leaf cabled to each spine and to the next hosts. Returns the
/// spines, whose upper half of ports is free.
std::vector<NodeIndex> add_pod(Builder& builder, unsigned pod, unsigned radix) {
  const unsigned half = radix / 2;
  std::vector<NodeIndex> spines;
  for (unsigned n = 0; n < half; ++n) {
    spines.push_back(builder.add_switch(fmt::format("spine{:02}-{:02}", pod, n), radix));
  }
  for (unsigned n = 0; n < half; ++n) {
    const NodeIndex leaf = builder.add_switch(fmt::format("leaf{:02}-{:02}", pod, n), radix);
    for (unsigned slot = 0; slot < half; ++slot) {
      builder.connect({(pod * half + n) * half + slot, 1}, {leaf, slot + 1});
      builder.connect({leaf, half + 1 + slot}, {spines[slot], n + 1});
    }
  }
  return spines;
}

/// Joins the last `uplinks` ports of at most `radix` switches through as few new ones as can take
/// the same number of cables from each.
void add_top_level(Builder& builder, std::span<const NodeIndex> below, unsigned uplinks,
                   unsigned radix, std::string_view name) {
  unsigned bundle = uplinks;
  while (uplinks % bundle != 0 || below.size() * bundle > radix) --bundle;
  for (unsigned n = 0; n < uplinks / bundle; ++n) {
    PortRef down{builder.add_switch(fmt::format("{}{:02}", name, n), radix), 1};
    for (const NodeIndex lower : below) {
      for (unsigned cable = 0; cable < bundle; ++cable, ++down.number) {
        builder.connect({lower, radix - uplinks + 1 + n * bundle + cable}, down);
      }
    }
  }
}

Result<Topology> fat_tree(GeneratorSpec& spec) {
  const std::uint64_t k = spec.size("K");
  Builder builder(spec.rate().value_or(hdr));
  if (auto valid = spec.check(k * k * (k + 5) / 4); !valid) return fail(valid.error());
  if (k % 2 != 0) return refuse("K must be even, not {}", k);

  const auto radix = static_cast<unsigned>(k);
  const unsigned half = radix / 2;
  builder.add_hosts(radix * half * half);
  std::vector<NodeIndex> cores;
  for (unsigned n = 0; n < half * half; ++n) {
    cores.push_back(builder.add_switch(fmt::format("core{:04}", n), radix));
  }
  for (unsigned pod = 0; pod < radix; ++pod) {
    const auto spines = add_pod(builder, pod, radix);
    for (unsigned n = 0; n < cores.size(); ++n) {
      builder.connect({spines[n / half], half + 1 + n % half}, {cores[n], pod + 1});
    }
  }
  return std::move(builder).finish();
}

Result<Topology> leaf_spine(GeneratorSpec& spec) {
  const std::uint64_t hosts = spec.size("the number of hosts");
  const unsigned radix = spec.radix(40);
  const unsigned ratio = spec.ratio("oversubscription");
  Builder builder(spec.rate().value_or(hdr));
  if (auto valid = spec.check(hosts); !valid) return fail(valid.error());
  const unsigned uplinks = radix / (ratio + 1);
  const unsigned downlinks = uplinks * ratio;
  if (hosts > radix * downlinks) {
    return refuse("two levels of {}-port switches at {}:1 hold at most {} hosts; raise radix",
                  radix, ratio, radix * downlinks);
  }

  builder.add_hosts(hosts);
  std::vector<NodeIndex> leaves;
  for (NodeIndex host = 0; host < hosts; ++host) {
    if (host % downlinks == 0) {
      leaves.push_back(builder.add_switch(fmt::format("leaf{:02}", leaves.size()), radix));
    }
    builder.connect({host, 1}, {leaves.back(), host % downlinks + 1});
  }
  add_top_level(builder, leaves, uplinks, radix, "spine");
  return std::move(builder).finish();
}

/// Joins more leaves than one spine has ports: a set of spines for each pod of leaves, and a plane
/// of cores for each position in those sets.
void add_spines_and_cores(Builder& builder, std::span<const NodeIndex> leaves, unsigned radix) {
  const unsigned half = radix / 2;
  std::vector<std::vector<NodeIndex>> planes(half);
  for (unsigned n = 0; n < leaves.size(); ++n) {
    for (unsigned plane = 0; plane < half; ++plane) {
      auto& spines = planes[plane];
      if (n % half == 0) {
        spines.push_back(
            builder.add_switch(fmt::format("spine{:02}-{:02}", n / half, plane), radix));
      }
      builder.connect({leaves[n], half + 1 + plane}, {spines.back(), n % half + 1});
    }
  }
  for (unsigned plane = 0; plane < half; ++plane) {
    add_top_level(builder, planes[plane], half, radix, fmt::format("core{:02}-", plane));
  }
}

Result<Topology> rail_optimised(GeneratorSpec& spec) {
  const std::uint64_t hosts = spec.size("the number of hosts");
  const auto rails = static_cast<unsigned>(spec.number("rails", 8, 1, 64));
  const unsigned radix = spec.radix(64);
  Builder builder(spec.rate().value_or(ndr));
  if (auto valid = spec.check(hosts * rails); !valid) return fail(valid.error());
  const unsigned half = radix / 2;
  if (const auto needed = divide_up(hosts, half) * rails; needed > radix * half) {
    return refuse(
        "this takes {} leaves, and three levels of {}-port switches join only {}; raise radix",
        needed, radix, radix * half);
  }

  for (unsigned n = 0; n < hosts * rails; ++n) {
    builder.add_adapter(fmt::format("gpu{:04} mlx5_{}", n / rails, n % rails));
  }
  std::vector<NodeIndex> leaves;
  for (unsigned rail = 0; rail < rails; ++rail) {
    for (unsigned host = 0; host < hosts; ++host) {
      if (host % half == 0) {
        leaves.push_back(
            builder.add_switch(fmt::format("leaf{:02}-rail{}", host / half, rail), radix));
      }
      builder.connect({host * rails + rail, 1}, {leaves.back(), host % half + 1});
    }
  }
  if (leaves.size() <= radix) {
    add_top_level(builder, leaves, half, radix, "spine");
  } else {
    add_spines_and_cores(builder, leaves, radix);
  }
  return std::move(builder).finish();
}

Result<Topology> dragonfly_plus(GeneratorSpec& spec) {
  const std::uint64_t groups = spec.size("the number of groups");
  const unsigned radix = spec.radix(16);
  const unsigned half = radix / 2;
  Builder builder(spec.rate().value_or(hdr));
  if (auto valid = spec.check(groups * (half * half + radix)); !valid) return fail(valid.error());
  if (groups > half * half + 1) {
    return refuse("{}-port switches join at most {} groups; raise radix", radix, half * half + 1);
  }

  builder.add_hosts(groups * half * half);
  std::vector<std::vector<NodeIndex>> spines;
  for (unsigned group = 0; group < groups; ++group)
    spines.push_back(add_pod(builder, group, radix));
  std::vector<unsigned> used(groups);
  const auto next_global_port = [&](unsigned group) {
    const unsigned n = used[group]++;
    return PortRef{spines[group][n % half], half + 1 + n / half};
  };
  for (unsigned group = 0; group < groups; ++group) {
    for (unsigned other = 0; other < group; ++other) {
      for (unsigned cable = 0; cable < half * half / (groups - 1); ++cable) {
        builder.connect(next_global_port(group), next_global_port(other));
      }
    }
  }
  return std::move(builder).finish();
}

Result<Topology> torus(GeneratorSpec& spec) {
  const auto dimensions = spec.dimensions();
  const auto hosts = static_cast<unsigned>(spec.number("hosts", 1, 1, max_port_number - 2));
  Builder builder(spec.rate().value_or(hdr));
  std::uint64_t switches = 1;
  for (const auto size : dimensions) {
    if (switches <= raw(max_unicast_lid)) switches *= size;
  }
  if (auto valid = spec.check(switches * (hosts + 1)); !valid) return fail(valid.error());
  const std::uint64_t ports = hosts + 2 * dimensions.size();
  if (dimensions.size() > 8) return refuse("a torus has at most 8 dimensions");
  if (ports > max_port_number) {
    return refuse("each switch would need {} ports, and {} is the most", ports, max_port_number);
  }

  const auto first = static_cast<NodeIndex>(switches * hosts);
  builder.add_hosts(first);
  for (unsigned n = 0; n < switches; ++n) {
    std::string name = "switch";
    std::uint64_t rest = n;
    for (const auto size : dimensions)
      name += fmt::format("-{}", std::exchange(rest, rest / size) % size);
    builder.add_switch(name, static_cast<unsigned>(ports));
    for (unsigned slot = 0; slot < hosts; ++slot) {
      builder.connect({n * hosts + slot, 1}, {first + n, slot + 1});
    }
  }
  unsigned stride = 1;
  for (unsigned axis = 0; axis < dimensions.size(); ++axis) {
    const auto size = static_cast<unsigned>(dimensions[axis]);
    for (unsigned n = 0; size > 1 && n < switches; ++n) {
      const bool wraps = n / stride % size == size - 1;
      const unsigned next = wraps ? n - (size - 1) * stride : n + stride;
      builder.connect({first + n, hosts + 2 * axis + 1}, {first + next, hosts + 2 * axis + 2});
    }
    stride *= size;
  }
  return std::move(builder).finish();
}

/// Picks switches, ports and rates for an irregular fabric. The standard fixes this engine's
/// numbers but not its distributions', so none is used.
class Dice {
 public:
  Dice(std::uint64_t seed, NodeIndex first_switch, unsigned switches)
      : engine_(seed), first_switch_(first_switch), last_ports_(switches) {}

  unsigned below(std::uint64_t limit) { return static_cast<unsigned>(engine_() % limit); }

  /// A free port of this switch, or of the next one with room. Some ports are left empty.
  PortRef port_of(unsigned n) {
    while (last_ports_[n] + 2 > max_port_number) n = n + 1 == last_ports_.size() ? 0 : n + 1;
    last_ports_[n] += below(8) == 0 ? 2 : 1;
    return {first_switch_ + n, last_ports_[n]};
  }

  PortRef any_port() { return port_of(below(last_ports_.size())); }

  LinkRate rate() {
    using enum LinkWidth;
    constexpr std::array widths{x1, x2, x4, x4, x4, x4, x8, x12};
    return {widths[below(widths.size())], static_cast<LinkSpeed>(below(raw(LinkSpeed::xdr) + 1))};
  }

 private:
  std::mt19937_64 engine_;
  NodeIndex first_switch_;
  std::vector<unsigned> last_ports_;
};

Result<Topology> irregular(GeneratorSpec& spec) {
  const auto switches = static_cast<unsigned>(spec.size("the number of switches"));
  const auto hosts = static_cast<unsigned>(spec.number("hosts", 2 * switches, 1, 64 * switches));
  const std::uint64_t seed = spec.number("seed", 1, 0, UINT64_MAX);
  const auto rate = spec.rate();
  if (auto valid = spec.check(switches + hosts + hosts / 4); !valid) return fail(valid.error());

  Builder builder(hdr);
  Dice dice(seed, hosts, switches);
  const auto connect = [&](std::array<PortRef, 2> ends) {
    builder.connect(ends[0], ends[1], rate ? *rate : dice.rate());
  };
  // Of every four hosts, the third has only its second port cabled and the fourth has both.
  for (unsigned n = 0; n < hosts; ++n) builder.add_host(n % 4 < 2 ? 1 : 2);
  for (unsigned n = 0; n < switches; ++n) builder.add_switch(fmt::format("switch{:04}", n), 1);
  // A tree keeps the fabric connected. The rest adds parallel cables, loopbacks and cycles.
  for (unsigned n = 1; n < switches; ++n) {
    const unsigned parent = dice.below(n);
    connect({dice.port_of(n), dice.port_of(parent)});
    if (n % 4 == 1) connect({dice.port_of(n), dice.port_of(parent)});
  }
  for (unsigned n = 0; n < switches; ++n) {
    if (n % 8 == 0) connect({dice.port_of(n), dice.port_of(n)});
    if (n % 2 == 1) connect({dice.any_port(), dice.any_port()});
  }
  for (NodeIndex host = 0; host < hosts; ++host) {
    if (host % 4 != 2) connect({PortRef{host, 1}, dice.any_port()});
    if (host % 4 >= 2) connect({PortRef{host, 2}, dice.any_port()});
  }
  return std::move(builder).finish();
}

struct Generator {
  std::string_view name;
  std::string_view size;
  Result<Topology> (*generate)(GeneratorSpec&);
};

constexpr std::array<Generator, 6> generators{{{"fat-tree", "K", fat_tree},
                                               {"leaf-spine", "HOSTS", leaf_spine},
                                               {"rail", "HOSTS", rail_optimised},
                                               {"dragonfly+", "GROUPS", dragonfly_plus},
                                               {"torus", "XxYxZ", torus},
                                               {"random", "SWITCHES", irregular}}};

const Generator* generator_of(std::string_view spec) {
  const std::size_t colon = spec.find(':');
  for (const Generator& generator : generators) {
    if (colon != spec.npos && equal_ignoring_case(spec.substr(0, colon), generator.name)) {
      return &generator;
    }
  }
  return nullptr;
}

}  // namespace

bool is_generator_spec(std::string_view text) { return generator_of(text) != nullptr; }

Result<Topology> generate_topology(std::string_view spec) {
  const Generator* generator = generator_of(spec);
  if (generator == nullptr) {
    return refuse("{} is not a generator: {}", printable(spec), generator_synopsis());
  }
  GeneratorSpec parameters(spec.substr(generator->name.size() + 1));
  auto topology = generator->generate(parameters);
  if (!topology) topology.error().message.insert(0, printable(spec) + ": ");
  return topology;
}

std::string generator_synopsis() {
  std::string synopsis;
  for (const Generator& generator : generators) {
    synopsis +=
        fmt::format("{}{}:{}", synopsis.empty() ? "" : ", ", generator.name, generator.size);
  }
  return synopsis;
}

}  // namespace madloom
