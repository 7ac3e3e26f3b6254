#pragma once

#include "madloom/async/task_group.hpp"
#include "madloom/client/performance_client.hpp"
#include "madloom/client/requester.hpp"
#include "madloom/client/sa_client.hpp"
#include "madloom/client/smp_client.hpp"

namespace madloom {

/// A requester with a client of each standard class. None touches the port until it is used.
struct Client : Requester {
  using Requester::Requester;

  SaClient sa{*this};
  SmpClient smp{*this};
  PerformanceClient performance{*this};
};

}  // namespace madloom
