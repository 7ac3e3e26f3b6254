#pragma once

#include <cstdint>
#include <vector>

#include "madloom/manager/subnet.hpp"

namespace madloom::manager {

/// Keeps the forwarding tables of a subnet's switches filled with balanced shortest paths. It
/// handles 64 destination switches at a time, one in each bit of a word.
class Router {
 public:
  /// The subnet must outlive it.
  explicit Router(const Subnet& subnet);

  /// Call it after each sweep. A route that is still a shortest one stays, unless a new cable
  /// between switches gives it another choice.
  void update();

 private:
  using Word = std::uint64_t;
  using SwitchNumber = std::uint32_t;

  struct Link {
    SwitchNumber to;
    std::uint8_t port;

    auto operator<=>(const Link&) const = default;
  };

  /// Successive LIDs of a switch, or of end ports that are cabled to it. They take successive turns
  /// among equally good ports.
  struct Targets {
    std::uint16_t lid;
    std::uint16_t turn;
    std::uint16_t count;
  };

  struct Switch {
    Node* node;
    bool is_member = false;
    bool has_joined = false;
    bool has_changed_links = false;
    std::vector<Link> links;  // To other switches.
    std::vector<Targets> targets;
    unsigned first_turn = 0;
    unsigned tier = 0;  // Hops to the nearest switch that has hosts.
  };

  /// From one switch to 64 others, modulo 4. That is enough to tell which neighbour is closer,
  /// since their distances differ by one at most.
  struct Distances {
    Word low = 0;
    Word high = 0;
    Word changed = 0;
  };

  /// The port that a LID's packets leave their last switch by.
  using LastHops = std::vector<const Port*>;
  class Choice;

  void read_links();
  void measure_distances(std::size_t word);
  LastHops read_targets();
  void find_tiers();
  void fill_table(SwitchNumber number, const std::vector<Word>& with_new_lids, Choice& choice);
  Distances& distances(SwitchNumber from, std::size_t word) {
    return distances_[from * word_count_ + word];
  }

  const Subnet& subnet_;
  std::vector<Switch> switches_;
  std::vector<SwitchNumber> number_of_node_;
  std::size_t word_count_ = 0;
  std::vector<Distances> distances_;
  LastHops last_hops_;  // By LID.
  unsigned most_turns_ = 0;
  bool has_changed_links_ = false;
  bool has_new_links_ = false;
};

}  // namespace madloom::manager
