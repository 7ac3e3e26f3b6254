#pragma once

#include "madloom/client/client.hpp"
#include "madloom/fabric/local_port.hpp"

namespace madloom {

/// A client on a private fabric that the fabric itself drives. Its servers and tasks run whenever
/// any other port of the fabric waits, so one thread can hold both ends of a test.
class ResidentClient final : private Resident {
 public:
  /// The fabric must outlive it.
  ResidentClient(Fabric& fabric, PortRef port) : port_(fabric, port) { fabric.add_resident(*this); }
  ResidentClient(const ResidentClient&) = delete;
  ResidentClient& operator=(const ResidentClient&) = delete;
  ~ResidentClient() override { port_.fabric().remove_resident(*this); }

  /// Give it servers, and tasks in a `TaskGroup`. Do not call its `run` or `step`.
  Client& client() { return client_; }

 private:
  TimePoint next_deadline() const override;
  void step(TimePoint now) override;

  LocalPort port_;
  Client client_{port_};
};

}  // namespace madloom
