#pragma once

#include <map>
#include <string>

#include "madloom/ipc/remote_host.hpp"

namespace madloom::cli {

/// Keeps a folder like the /sys of a host of a served fabric.
class SysfsMirror {
 public:
  SysfsMirror(const RemoteHost& host, std::string root) : host_(host), root_(std::move(root)) {}

  /// Rewrites the files that have changed. A reader sees the old content or the new, never a part.
  Result<void> update();

 private:
  void remove_other_adapters(const std::string& listing) const;
  Result<void> write(const std::string& name, const std::string& content) const;

  const RemoteHost& host_;
  std::string root_;
  std::map<std::string, std::string> written_;
};

}  // namespace madloom::cli
