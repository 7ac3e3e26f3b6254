#include "madloom/manager/resident_client.hpp"

namespace madloom {

TimePoint ResidentClient::next_deadline() const {
  return port_.has_unread() ? TimePoint::min() : client_.next_deadline();
}

void ResidentClient::step(TimePoint now) {
  // A local port cannot fail, so an error here is a caller's `run` inside the fabric's.
  client_.step(now).or_throw();
}

}  // namespace madloom
