#pragma once

#include <memory>
#include <vector>

#include <tsl/robin_map.h>

#include "madloom/engine/types.hpp"

namespace madloom {

struct Agent {
  AgentNumber number{};
  AgentSpec spec;
  std::size_t live_sends = 0;
  std::size_t live_send_bytes = 0;
};

/// The agents of one port and their claims. An `Agent` stays where it is until it is removed.
class AgentTable {
 public:
  Result<AgentNumber> add(const AgentSpec& spec);
  void remove(AgentNumber number);

  Agent* find(AgentNumber number) const;
  /// A response goes by its TID's high half, and anything else to the owner of its method.
  Agent* recipient_of(Bytes mad) const;

  std::size_t size() const { return agents_.size(); }

 private:
  Result<void> check_claim(const AgentSpec& spec) const;

  tsl::robin_map<std::uint32_t, std::unique_ptr<Agent>> agents_;
  std::vector<Agent*> claimants_;
  std::uint32_t last_number_ = 0;
};

}  // namespace madloom
