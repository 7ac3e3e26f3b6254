#pragma once

#include "madloom/client/channel.hpp"
#include "madloom/client/smp_route.hpp"
#include "madloom/wire/node_attributes.hpp"
#include "madloom/wire/port_info.hpp"
#include "madloom/wire/table_attributes.hpp"

namespace madloom {

/// Reads and writes the attributes of subnet management agents. It must outlive its tasks.
class SmpClient {
 public:
  /// SMPs have no flow control: a node drops what it has no room for.
  static constexpr ChannelOptions default_options{.window = 4};

  explicit SmpClient(Requester& requester, const ChannelOptions& options = default_options)
      : channel_(requester, options) {}

  template <class Attribute>
  Task<Result<Attribute>> get(SmpRoute route, std::uint32_t modifier = 0) {
    Exchange exchange = prepare(Method::get, schema_for<Attribute>, route, modifier, {});
    co_return attribute_of<Attribute>(co_await exchange);
  }

  /// Gives the attribute as the node has it afterwards.
  template <class Attribute>
  Task<Result<Attribute>> set(SmpRoute route, Attribute value, std::uint32_t modifier = 0) {
    Exchange exchange = prepare(Method::set, schema_for<Attribute>, route, modifier, value.bytes);
    co_return attribute_of<Attribute>(co_await exchange);
  }

  /// For an attribute that is chosen at run time.
  Task<Result<Buffer>> get(Schema schema, SmpRoute route, std::uint32_t modifier = 0);

  /// The M_Key of the requests that start from now on.
  void set_m_key(std::uint64_t m_key) { m_key_ = m_key; }

  Channel& channel() { return channel_; }

 private:
  Exchange prepare(Method method, const Schema& schema, const SmpRoute& route,
                   std::uint32_t modifier, Bytes data);

  Channel channel_;
  std::uint64_t m_key_ = 0;
};

}  // namespace madloom
