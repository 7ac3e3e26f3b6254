#pragma once

#include "madloom/base/recycling_queue.hpp"
#include "madloom/engine/agent_table.hpp"
#include "madloom/engine/types.hpp"
#include "madloom/rmpp/packets.hpp"

namespace madloom {

/// What the parts of an engine have produced and its driver has not yet polled.
struct EngineOutputs {
  struct QueuedEvent {
    Event event;
    Buffer bytes;
  };

  /// A packet that the engine makes by itself: an RMPP control packet or an "unsupported" reply.
  struct Reply {
    AgentNumber agent{};
    Address peer;
    std::uint32_t local_qp = 1;
    Buffer bytes;
  };

  RecyclingQueue<QueuedEvent> events;
  RecyclingQueue<Reply> replies;
  EngineStats stats;

  /// The caller fills in the bytes.
  QueuedEvent& push_event(Event::Kind kind, const Agent& agent, const Address& peer, SendId send) {
    QueuedEvent& queued = events.push();
    queued.event = {.kind = kind, .agent = agent.number, .send = send, .peer = peer};
    return queued;
  }

  Buffer& push_reply(AgentNumber agent, const Address& peer, std::uint32_t local_qp) {
    Reply& reply = replies.push();
    reply.agent = agent;
    reply.peer = peer;
    reply.local_qp = local_qp;
    return reply.bytes;
  }

  void push_control(AgentNumber agent, const Address& peer, Bytes header, rmpp::HeaderOf origin,
                    rmpp::Control control) {
    rmpp::write_control(header, origin, control, push_reply(agent, peer, 1));
  }
};

}  // namespace madloom
