#pragma once

#include <functional>
#include <map>
#include <memory>

#include "madloom/client/mad_server.hpp"
#include "madloom/hardware/chance.hpp"
#include "madloom/manager/resident_client.hpp"
#include "madloom/manager/subscribers.hpp"

namespace madloom::manager {

/// The SA: an ordinary server on the fabric, so its packets meet the same faults as any others.
class Administrator {
 public:
  /// The fabric and the subnet must outlive it.
  Administrator(Fabric& fabric, const Subnet& subnet, std::function<SmInfo()> sm_info);

  /// Answers on this end port from now on. Each port where it answered before redirects to it.
  Result<void> serve_at(Port& port);
  /// The share of requests that are answered with BUSY.
  void set_busy(double share) { busy_share_ = share; }
  void publish(const Notice& notice) { subscribers_.publish(notice); }

 private:
  struct Office {
    Office(Fabric& fabric, PortRef port) : resident(fabric, port) {}

    ResidentClient resident;
    std::unique_ptr<MadServer> server;
  };

  Result<void> handle(const Port& at, const Incoming& request);
  Result<void> answer_query(const Incoming& request);

  Fabric& fabric_;
  const Subnet& subnet_;
  std::function<SmInfo()> sm_info_;
  hardware::Chance chance_;
  double busy_share_ = 0;
  const Port* serving_ = nullptr;
  ResidentClient reporter_;
  Subscribers subscribers_;
  std::map<const Port*, std::unique_ptr<Office>> offices_;
};

}  // namespace madloom::manager
