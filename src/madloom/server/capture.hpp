#pragma once

#include <cstdio>
#include <memory>
#include <string>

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
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  Capture(std::string path, std::FILE* file);

  void write_record();

  std::string path_;
  std::unique_ptr<std::FILE, Close> file_;
  Duration to_wall_clock_;
  Buffer record_;
};

}  // namespace madloom
