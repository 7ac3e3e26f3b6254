#pragma once

#include <string>

#include "madloom/base/file_descriptor.hpp"
#include "madloom/base/result.hpp"
#include "madloom/base/time.hpp"
#include "madloom/hardware/packet.hpp"

namespace madloom {

/// A pcap file of InfiniBand packets in ERF records: the one form that Wireshark reads unaided.
class Capture {
 public:
  static Result<Capture> create(const std::string& path);

  void write(const hardware::Packet& packet, TimePoint time);
  /// Fails if anything so far could not be written.
  Result<void> flush();

 private:
  Capture(std::string path, FileDescriptor file);

  std::string path_;
  FileDescriptor file_;
  Duration to_wall_clock_;
  Buffer unwritten_;
  Result<void> outcome_;
};

}  // namespace madloom
