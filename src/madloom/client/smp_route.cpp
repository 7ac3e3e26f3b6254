#include "madloom/client/smp_route.hpp"

#include <algorithm>

#include "madloom/base/text.hpp"

namespace madloom {
namespace {

/// Where the two layouts keep a route.
struct RouteFields {
  BitRange source;
  BitRange destination;
  unsigned first_port_byte;
  Lid permissive;
};

template <class L>
constexpr RouteFields fields_of(Lid permissive) {
  return {L::dr_slid.range, L::dr_dlid.range, L::initial_path.element(1).first_byte(), permissive};
}

RouteFields fields_of(Bytes message) {
  return has_opa_layout(View<MadHeader>(message)) ? fields_of<OpaDirectedSmp>(opa_permissive_lid)
                                                  : fields_of<Smp>(permissive_lid);
}

}  // namespace

SmpRoute SmpRoute::directed(std::initializer_list<unsigned> ports) {
  SmpRoute route;
  for (const unsigned port : ports) route = route.then(port);
  return route;
}

Result<SmpRoute> SmpRoute::parse(std::string_view text, Lid start) {
  const auto refuse = [&](std::string_view why) {
    return fail(std::errc::invalid_argument, "route \"{}\": {}", printable(text), why);
  };
  SmpRoute route(start);
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t comma = std::min(text.find(',', from), text.size());
    const auto port = parse_number(trim(text.substr(from, comma - from)));
    if (!port || *port > 255) return refuse("expected port numbers with commas, such as 0,1,7");
    if (from == 0 && *port != 0) return refuse("it must start with 0, as in 0,1,7");
    if (from != 0) route = route.then(static_cast<unsigned>(*port));
    if (!route.is_valid()) return refuse("the limit is 63 hops");
    from = comma + 1;
  }
  return route;
}

SmpRoute SmpRoute::of_request(Bytes message, Lid to) {
  const RouteFields fields = fields_of(message);
  SmpRoute route(to);
  route.hop_count_ = static_cast<std::uint8_t>(
      std::min(max_hops, View<DirectedHeader>(message)[DirectedHeader::hop_count]));
  std::copy_n(&message[fields.first_port_byte], route.hop_count_, route.ports_.begin());
  const auto end = FieldCodec<Lid>::load(message.data(), fields.destination);
  if (end != fields.permissive) route.end_ = end;
  return route;
}

SmpRoute SmpRoute::then(unsigned port) const {
  SmpRoute longer = *this;
  if (hop_count_ == max_hops || port > 255 || end_ != permissive_lid) {
    longer.is_valid_ = false;
  } else {
    longer.ports_[longer.hop_count_++] = static_cast<std::uint8_t>(port);
  }
  return longer;
}

SmpRoute SmpRoute::then(Lid lid) const {
  SmpRoute longer = *this;
  longer.end_ = lid;
  return longer;
}

void SmpRoute::write(MutableBytes message, Lid own) const {
  const RouteFields fields = fields_of(message);
  Editor<DirectedHeader>(message).set(DirectedHeader::hop_count, hop_count_);
  store_bits(message.data(), fields.source,
             raw(start_ == permissive_lid ? fields.permissive : own));
  store_bits(message.data(), fields.destination,
             raw(end_ == permissive_lid ? fields.permissive : end_));
  std::ranges::copy(ports(), &message[fields.first_port_byte]);
}

std::string to_string(const SmpRoute& route) {
  if (!route.is_directed()) return fmt::format("LID {}", raw(route.start()));
  std::string text =
      route.start() == permissive_lid ? "0" : fmt::format("LID {} then 0", raw(route.start()));
  for (const unsigned port : route.ports()) text += fmt::format(",{}", port);
  if (route.end() != permissive_lid) text += fmt::format(" then LID {}", raw(route.end()));
  return text;
}

}  // namespace madloom
