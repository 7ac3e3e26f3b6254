#pragma once

#include <map>
#include <memory>

#include "madloom/client/requester.hpp"
#include "madloom/fabric/fabric.hpp"
#include "madloom/manager/subnet.hpp"
#include "madloom/wire/inform_info.hpp"

namespace madloom::manager {

/// Who wants which notices, and the Reports that are on their way to them.
class Subscribers {
 public:
  /// Reports leave through `requester`. All three must outlive it.
  Subscribers(Fabric& fabric, const Subnet& subnet, Requester& requester);
  ~Subscribers();

  /// Serves Set(InformInfo).
  MadStatus change(const Address& sender, InformInfo filter);
  void publish(const Notice& notice);

 private:
  class Subscriber;

  Fabric& fabric_;
  const Subnet& subnet_;
  Requester& requester_;
  std::map<Port*, std::unique_ptr<Subscriber>> subscribers_;
};

}  // namespace madloom::manager
