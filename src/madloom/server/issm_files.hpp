#pragma once

#include <map>
#include <string>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/fabric/fabric.hpp"
#include "madloom/server/event_loop.hpp"

namespace madloom {

/// Stands in for the issm devices: a port is an SM's while some process holds its file open.
/// Each file is a FIFO, so the kernel says when the last holder has gone, even by SIGKILL.
class IssmFiles {
 public:
  IssmFiles(Fabric& fabric, EventLoop& loop, std::string folder);
  IssmFiles(const IssmFiles&) = delete;
  IssmFiles& operator=(const IssmFiles&) = delete;
  ~IssmFiles();

  Result<std::string> path_for(hardware::Port& port);
  /// Brings IsSM up to date at once, where the event loop would a moment later.
  void refresh(hardware::Node& node);

 private:
  struct File {
    std::string path;
    FileDescriptor writer;
    EventLoop::Watch until_closed;
    bool is_held = false;
  };

  void refresh(hardware::Port& port, File& file);
  void handle_opens();

  Fabric& fabric_;
  EventLoop& loop_;
  std::string folder_;
  std::map<hardware::Port*, File> files_;
  FileDescriptor opens_;
  EventLoop::Watch opens_watch_;
};

}  // namespace madloom
