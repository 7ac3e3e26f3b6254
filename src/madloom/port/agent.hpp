#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "madloom/base/result.hpp"
#include "madloom/wire/mad.hpp"

namespace madloom {

/// An agent's number on its open port: the lowest that was free.
enum class AgentId : std::uint32_t {};

inline constexpr unsigned max_agents_per_open_port = 32;

/// A set of request methods, in the layout that the kernel uses.
struct MethodMask {
  std::array<std::uint64_t, 2> words{};

  constexpr MethodMask() = default;
  constexpr MethodMask(std::initializer_list<Method> methods) {
    for (const Method method : methods) words[raw(method) / 64 % 2] |= 1ULL << raw(method) % 64;
  }

  constexpr bool contains(Method method) const {
    return raw(method) < 128 && (words[raw(method) / 64] >> raw(method) % 64 & 1) != 0;
  }
  constexpr bool overlaps(const MethodMask& other) const {
    return ((words[0] & other.words[0]) | (words[1] & other.words[1])) != 0;
  }
};

/// Who segments and reassembles an agent's messages.
enum class RmppMode : std::uint8_t {
  none,   ///< Single MADs. RMPP packets pass both ways untouched.
  stack,  ///< A message with Active set is segmented, and transfers arrive whole.
  user,   ///< As `none`, for an agent that says that it does RMPP itself.
};

/// What an agent registers for. Every agent gets the responses to its own requests.
struct AgentSpec {
  MgmtClass mgmt_class = MgmtClass::none;  ///< `none` claims nothing.
  std::uint8_t class_version = 1;
  RmppMode rmpp = RmppMode::none;
  std::uint32_t oui = 0;  ///< For vendor range 2.
  MethodMask methods;     ///< The unsolicited requests that it takes.
  std::uint32_t qpn = is_subnet_class(mgmt_class) ? 0 : 1;
};

/// Linux's refusals that do not depend on other agents.
Result<void> check_agent(const AgentSpec& spec);

/// What Linux answers to a send from an agent that is not registered.
Error unknown_agent_error(AgentId agent);

}  // namespace madloom
