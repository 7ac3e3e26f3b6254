#include "madloom/engine/agent_table.hpp"

#include <algorithm>

namespace madloom {
namespace {

constexpr std::uint32_t highest_agent_number = (1U << 24) - 1;
constexpr std::size_t max_ouis_per_class = 8;

bool claims_anything(const AgentSpec& spec) {
  return spec.mgmt_class != MgmtClass::none && spec.methods.overlaps(spec.methods);
}

}  // namespace

Result<AgentNumber> AgentTable::add(const AgentSpec& spec) {
  if (auto valid = check_agent(spec); !valid) return fail(valid.error());
  if (auto available = check_claim(spec); !available) return fail(available.error());

  // Numbers go round, so that a late reply to an agent that has gone does not reach the next one.
  do {
    last_number_ = last_number_ % highest_agent_number + 1;
  } while (agents_.contains(last_number_));

  auto agent = std::make_unique<Agent>(Agent{AgentNumber{last_number_}, spec});
  if (claims_anything(spec)) claimants_.push_back(agent.get());
  agents_.emplace(last_number_, std::move(agent));
  return AgentNumber{last_number_};
}

void AgentTable::remove(AgentNumber number) {
  std::erase(claimants_, find(number));
  agents_.erase(raw(number));
}

Agent* AgentTable::find(AgentNumber number) const {
  const auto found = agents_.find(raw(number));
  return found == agents_.end() ? nullptr : found->second.get();
}

Agent* AgentTable::recipient_of(Bytes mad) const {
  const View<MadHeader> header(mad);
  if (is_response(header)) return find(AgentNumber{header[MadHeader::tid_high]});

  const auto vendor = View<VendorHeader>::of(mad);
  const auto found = std::ranges::find_if(claimants_, [&](const Agent* agent) {
    const AgentSpec& spec = agent->spec;
    return spec.mgmt_class == header[MadHeader::mgmt_class] &&
           spec.class_version == header[MadHeader::class_version] &&
           spec.methods.contains(header[MadHeader::method]) &&
           (!has_oui(spec.mgmt_class) || (vendor && spec.oui == (*vendor)[VendorHeader::oui]));
  });
  return found == claimants_.end() ? nullptr : *found;
}

Result<void> AgentTable::check_claim(const AgentSpec& spec) const {
  if (!claims_anything(spec)) return {};
  std::vector<std::uint32_t> other_ouis;
  for (const Agent* claimant : claimants_) {
    const AgentSpec& held = claimant->spec;
    if (held.mgmt_class != spec.mgmt_class || held.class_version != spec.class_version) continue;
    if (has_oui(spec.mgmt_class) && held.oui != spec.oui) {
      if (std::ranges::count(other_ouis, held.oui) == 0) other_ouis.push_back(held.oui);
    } else if (held.methods.overlaps(spec.methods)) {
      return fail(std::errc::invalid_argument,
                  "another agent on this port serves those methods of class {:#04x} version {}",
                  raw(spec.mgmt_class), spec.class_version);
    }
  }
  if (other_ouis.size() < max_ouis_per_class) return {};
  return fail(std::errc::not_enough_memory, "class {:#04x} version {} already has {} OUIs",
              raw(spec.mgmt_class), spec.class_version, max_ouis_per_class);
}

}  // namespace madloom
