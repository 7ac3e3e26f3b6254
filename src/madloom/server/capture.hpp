#pragma once

#include <memory>
#include <string>

#include "madloom/base/result.hpp"
#include "madloom/base/time.hpp"
#include "madloom/hardware/packet.hpp"

struct pcap_dumper;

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
    void operator()(pcap_dumper* dumper) const;
  };

  Capture(std::string path, pcap_dumper* dumper);

  std::string path_;
  std::unique_ptr<pcap_dumper, Close> dumper_;
  Duration to_wall_clock_;
  Buffer record_;
};

}  // namespace madloom
