#pragma once

#include <functional>
#include <memory>
#include <string>

namespace madloom {

/// What `madloom export` serves over HTTP.
struct MetricsSite {
  std::string host;
  int port = 0;  ///< Zero takes any that is free.
  std::function<void(int port)> on_listening;
  /// Called for each scrape, from many threads.
  std::function<std::shared_ptr<const std::string>()> metrics;
};

/// The one entry of the module `http.so`. It returns only when it fails, with the errno.
extern "C" int madloom_serve_metrics(const MetricsSite& site);

}  // namespace madloom
