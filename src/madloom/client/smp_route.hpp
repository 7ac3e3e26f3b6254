#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>

#include "madloom/base/result.hpp"
#include "madloom/wire/smp.hpp"

namespace madloom {

/// How an SMP reaches a node: by LID, by the ports that it leaves through, or by both in turn.
class SmpRoute {
 public:
  /// The local node.
  SmpRoute() = default;
  SmpRoute(Lid lid) : start_(lid) {}

  /// `directed({1, 7})` is what the stock tools write as 0,1,7.
  static SmpRoute directed(std::initializer_list<unsigned> ports);
  /// Reads "0,1,7". With a `start`, the ports lead on from the switch that has this LID.
  static Result<SmpRoute> parse(std::string_view text, Lid start = permissive_lid);
  /// The route of a directed request that is sent to the LID `to`.
  static SmpRoute of_request(Bytes message, Lid to);

  /// One hop further.
  SmpRoute then(unsigned port) const;
  /// From the switch that the route has reached, by its forwarding table to a LID.
  SmpRoute then(Lid lid) const;

  /// Where the directed part starts. The permissive LID means the local node.
  Lid start() const { return start_; }
  Bytes ports() const { return {ports_.data(), hop_count_}; }
  /// The LID after the directed part, or the permissive one.
  Lid end() const { return end_; }

  bool is_directed() const {
    return start_ == permissive_lid || hop_count_ > 0 || end_ != permissive_lid;
  }
  /// False once it has been given more than 63 hops, or a port above 255. It is then never sent.
  bool is_valid() const { return is_valid_; }

  /// Writes the directed part into a request that leaves the port with the LID `own`.
  void write(MutableBytes message, Lid own) const;

  bool operator==(const SmpRoute&) const = default;

 private:
  Lid start_ = permissive_lid;
  Lid end_ = permissive_lid;
  std::uint8_t hop_count_ = 0;
  bool is_valid_ = true;
  std::array<std::uint8_t, max_hops> ports_{};
};

/// "0,1,7", "LID 5", or "LID 5 then 0,1,7"
std::string to_string(const SmpRoute& route);

}  // namespace madloom
