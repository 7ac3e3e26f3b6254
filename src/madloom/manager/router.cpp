#include "madloom/manager/router.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "madloom/wire/smp.hpp"

namespace madloom::manager {
namespace {

constexpr unsigned word_bits = 64;
constexpr std::uint8_t no_route = LinearForwardingTable::no_route;

enum class Keep : std::uint8_t { none, good };

}  // namespace

/// The equally good ports from one switch towards another.
class Router::Choice {
 public:
  explicit Choice(unsigned most_turns) : most_turns_(most_turns) {}

  /// `closer` has a word for each link, in which `bit` says whether that link is good.
  void find(const std::vector<Link>& links, const Word* closer, unsigned bit) {
    for (unsigned index = 0; index < count_; ++index) is_good_[ring_[index]] = false;
    ring_.resize(links.size() + most_turns_);
    count_ = 0;
    for (std::size_t index = 0; index < links.size(); ++index) {
      if ((closer[index] >> bit & 1) == 0) continue;
      ring_[count_++] = links[index].port;
      is_good_[links[index].port] = true;
    }
    for (unsigned index = 0; index < most_turns_; ++index) ring_[count_ + index] = ring_[index];
  }

  /// Writes the entries for the targets of the other switch.
  void route(const Switch& there, unsigned own_tier, Keep keep, std::uint8_t* table) const {
    // Every tier shifts the turns by another step in each round. Otherwise the targets that one
    // tier sends to a switch would all leave that switch by one port.
    const unsigned round = there.first_turn / count_;
    const std::uint8_t* const ports = &ring_[(there.first_turn + own_tier * round) % count_];
    for (const Targets run : there.targets) {
      if (keep == Keep::none && run.count > 1) {
        std::copy_n(ports + run.turn, run.count, table + run.lid);
        continue;
      }
      for (unsigned index = 0; index < run.count; ++index) {
        std::uint8_t& entry = table[run.lid + index];
        if (keep == Keep::none || !is_good_[entry]) entry = ports[run.turn + index];
      }
    }
  }

 private:
  unsigned most_turns_;
  unsigned count_ = 0;
  std::vector<std::uint8_t> ring_;  // The ports, over and over.
  std::array<bool, 256> is_good_{};
};

Router::Router(const Subnet& subnet) : subnet_(subnet) {
  for (Node& node : subnet.network().nodes()) {
    number_of_node_.push_back(static_cast<SwitchNumber>(switches_.size()));
    if (node.is_switch()) switches_.push_back({&node});
  }
  word_count_ = (switches_.size() + word_bits - 1) / word_bits;
  distances_.resize(switches_.size() * word_count_);
}

void Router::update() {
  read_links();
  for (std::size_t word = 0; has_changed_links_ && word < word_count_; ++word) {
    measure_distances(word);
  }
  LastHops before = std::exchange(last_hops_, read_targets());
  find_tiers();

  before.resize(last_hops_.size());
  std::vector<unsigned> withdrawn;
  std::vector<Word> with_new_lids(word_count_);
  for (unsigned lid = 0; lid < last_hops_.size(); ++lid) {
    if (last_hops_[lid] == before[lid]) continue;
    if (before[lid] != nullptr) withdrawn.push_back(lid);
    if (last_hops_[lid] == nullptr) continue;
    const SwitchNumber number = number_of_node_[last_hops_[lid]->node->index];
    with_new_lids[number / word_bits] |= Word{1} << number % word_bits;
  }

  Choice choice(most_turns_);
  for (SwitchNumber number = 0; number < switches_.size(); ++number) {
    if (!switches_[number].is_member) continue;
    hardware::SwitchState& state = *switches_[number].node->switching;
    state.info.set(SwitchInfo::linear_fdb_top, subnet_.highest_lid());
    if (switches_[number].has_joined) state.linear_table.clear();
    // The tables are most of a fabric's memory, so they grow by blocks and do not double.
    constexpr unsigned block = LinearForwardingTable::ports.count;
    state.linear_table.reserve((last_hops_.size() / block + 1) * block);
    state.linear_table.resize(last_hops_.size(), no_route);
    for (const unsigned lid : withdrawn) state.linear_table[lid] = no_route;
    fill_table(number, with_new_lids, choice);
  }
}

void Router::read_links() {
  has_changed_links_ = has_new_links_ = false;
  std::vector<Link> links;
  for (Switch& current : switches_) {
    const bool was_member = current.is_member;
    current.is_member = subnet_.contains(current.node->port(0));
    current.has_joined = current.is_member && !was_member;
    links.clear();
    for (const Port& port : current.node->ports()) {
      if (!current.is_member || !subnet_.leads_inside(port)) continue;
      const Node& far = *port.peer->node;
      if (far.is_switch() && &far != current.node) {
        links.push_back({number_of_node_[far.index], port.number});
      }
    }
    current.has_changed_links = current.has_joined || links != current.links;
    if (!current.has_changed_links) continue;
    has_changed_links_ = true;
    const auto is_new = [&](Link link) { return std::ranges::count(current.links, link) == 0; };
    has_new_links_ = has_new_links_ || std::ranges::any_of(links, is_new);
    current.links = links;
  }
}

// A breadth-first search from 64 switches at once.
void Router::measure_distances(std::size_t word) {
  const std::size_t count = switches_.size();
  std::vector<Distances> measured(count);
  std::vector<Word> seen(count);
  std::vector<Word> arriving(count);
  std::vector<Word> leaving(count);
  for (unsigned bit = 0; bit < word_bits && word * word_bits + bit < count; ++bit) {
    arriving[word * word_bits + bit] = Word{1} << bit;
  }
  bool is_spreading = true;
  for (unsigned hops = 0; std::exchange(is_spreading, false); ++hops) {
    arriving.swap(leaving);
    for (SwitchNumber number = 0; number < count; ++number) {
      const Word fresh = std::exchange(leaving[number], 0) & ~seen[number];
      if (fresh == 0) continue;
      is_spreading = true;
      seen[number] |= fresh;
      if ((hops & 1) != 0) measured[number].low |= fresh;
      if ((hops & 2) != 0) measured[number].high |= fresh;
      for (const Link& link : switches_[number].links) arriving[link.to] |= fresh;
    }
  }
  for (SwitchNumber number = 0; number < count; ++number) {
    Distances& kept = distances(number, word);
    const Distances& now = measured[number];
    kept = {now.low, now.high, (now.low ^ kept.low) | (now.high ^ kept.high)};
  }
}

Router::LastHops Router::read_targets() {
  LastHops last_hops(raw(subnet_.highest_lid()) + 1);
  unsigned hosts_before = 0;
  most_turns_ = 0;
  for (Switch& current : switches_) {
    current.targets.clear();
    if (!current.is_member) continue;
    unsigned hosts = 0;
    const auto add = [&](const Port& owner, const Port& last_hop) {
      const Targets more{static_cast<std::uint16_t>(owner.lid()), static_cast<std::uint16_t>(hosts),
                         static_cast<std::uint16_t>(1U << owner.info[PortInfo::lmc])};
      std::fill_n(&last_hops[more.lid], more.count, &last_hop);
      most_turns_ = std::max(most_turns_, hosts + more.count);
      Targets* last = current.targets.empty() ? nullptr : &current.targets.back();
      if (last != nullptr && last->lid + last->count == more.lid &&
          last->turn + last->count == more.turn) {
        last->count += more.count;
      } else {
        current.targets.push_back(more);
      }
    };
    for (const Port& port : current.node->ports()) {
      if (!subnet_.leads_inside(port) || port.peer->node->is_switch()) continue;
      add(*port.peer, port);
      ++hosts;
    }
    // A switch's own LID carries next to no traffic, so it uses up no host's turn.
    add(current.node->port(0), current.node->port(0));
    current.first_turn = hosts > 0 ? hosts_before : number_of_node_[current.node->index];
    current.tier = hosts > 0 ? 0 : max_hops;
    hosts_before += hosts;
  }
  return last_hops;
}

void Router::find_tiers() {
  std::vector<const Switch*> queue;
  for (const Switch& current : switches_) {
    if (current.is_member && current.tier == 0) queue.push_back(&current);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Switch& below = *queue[next];
    for (const Link& link : below.links) {
      Switch& above = switches_[link.to];
      if (above.tier <= below.tier + 1) continue;
      above.tier = below.tier + 1;
      queue.push_back(&above);
    }
  }
}

void Router::fill_table(SwitchNumber number, const std::vector<Word>& with_new_lids,
                        Choice& choice) {
  const Switch& here = switches_[number];
  std::uint8_t* const table = here.node->switching->linear_table.data();
  for (const Targets run : here.targets) {
    for (unsigned lid = run.lid; lid < run.lid + run.count; ++lid) {
      table[lid] = last_hops_[lid]->number;
    }
  }

  std::array<Word, max_port_number> closer{};
  for (std::size_t word = 0; word < word_count_; ++word) {
    if (!has_changed_links_ && with_new_lids[word] == 0) continue;
    const Distances own = distances(number, word);
    Word affected = here.has_changed_links ? ~Word{0} : own.changed;
    Word reachable = 0;
    Word differs_from_last = 0;
    for (std::size_t index = 0; index < here.links.size(); ++index) {
      const Distances next = distances(here.links[index].to, word);
      // Subtracting one flips the low bit, and the high bit too unless the low one was set.
      closer[index] = (next.low ^ own.low) & (next.high ^ own.high ^ own.low);
      affected |= next.changed;
      reachable |= closer[index];
      differs_from_last |= closer[index] ^ closer[index] << 1;
    }
    if (!has_changed_links_) affected = 0;
    const Word to_balance = has_new_links_ ? affected : 0;

    // Neighbouring destinations mostly share their ports.
    Word shares_choice = 0;
    for (Word left = (affected | with_new_lids[word]) & reachable; left != 0; left &= left - 1) {
      const unsigned bit = std::countr_zero(left);
      if ((shares_choice >> bit & 1) == 0) {
        choice.find(here.links, closer.data(), bit);
        const Word later_changes = differs_from_last & ~Word{1} << bit;
        shares_choice = (later_changes & -later_changes) - 1;
      }
      const Switch& there = switches_[word * word_bits + bit];
      choice.route(there, here.tier, (to_balance >> bit & 1) != 0 ? Keep::none : Keep::good, table);
    }
  }
}

}  // namespace madloom::manager
