#pragma once

#include <memory>

#include "madloom/client/channel.hpp"
#include "madloom/client/port_reading.hpp"

namespace madloom {

/// Reads performance agents. It asks each node for its capabilities once, however many of its ports
/// are read together, and remembers where the node redirected it. It must outlive its tasks.
class PerformanceClient {
 public:
  static constexpr ChannelOptions default_options{.window = 64};

  explicit PerformanceClient(Requester& requester, const ChannelOptions& options = default_options);
  ~PerformanceClient();

  /// Every counter of a port, from the basic attribute, the extended one, or both.
  Task<Result<PortReading>> read(Lid lid, unsigned port);

  /// Sets every counter of the port to zero.
  Task<Result<void>> reset(Lid lid, unsigned port);

  Task<Result<PerformanceCapabilities>> capabilities(Lid lid);

  /// Any attribute of the class. `selection` says which port it is about.
  template <class Attribute>
  Task<Result<Attribute>> get(Lid lid, Attribute selection = {}) {
    Exchange exchange = prepare(Method::get, schema_for<Attribute>, lid, selection.bytes);
    co_return attribute_of<Attribute>(co_await exchange);
  }

  template <class Attribute>
  Task<Result<Attribute>> set(Lid lid, Attribute value) {
    Exchange exchange = prepare(Method::set, schema_for<Attribute>, lid, value.bytes);
    co_return attribute_of<Attribute>(co_await exchange);
  }

  /// Forgets what it knows of each LID: for when LIDs may have moved to other nodes.
  void forget_nodes();

  Channel& channel() { return channel_; }

 private:
  struct Node;
  struct Nodes;

  Exchange prepare(Method method, const Schema& schema, Lid lid, Bytes data);
  Task<> probe(Lid lid, Node& node);
  Failure port_failure(Lid lid, unsigned port, Error error);

  Channel channel_;
  std::unique_ptr<Nodes> nodes_;
};

}  // namespace madloom
