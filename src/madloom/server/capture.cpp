#include "madloom/server/capture.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <fcntl.h>
#include <poll.h>

#include "madloom/wire/packet_headers.hpp"

namespace madloom {
namespace {

// libpcap would write these two, but loading it, with D-Bus and systemd, delays every command.
// A reader learns the byte order from the magic number.
struct PcapFileHeader : Layout<PcapFileHeader, 24> {
  static constexpr F<> magic{"Magic", bits(0, 32)};
  static constexpr F<> major_version{"MajorVersion", bits(32, 16)};
  static constexpr F<> minor_version{"MinorVersion", bits(48, 16)};
  static constexpr F<> longest_record{"SnapLen", bits(128, 32)};
  static constexpr F<> link_type{"LinkType", bits(160, 32)};
};

struct PcapRecordHeader : Layout<PcapRecordHeader, 16> {
  static constexpr F<> seconds{"Seconds", bits(0, 32)};
  static constexpr F<> microseconds{"Microseconds", bits(32, 32)};
  static constexpr F<> captured_bytes{"CapturedLength", bits(64, 32)};
  static constexpr F<> original_bytes{"OriginalLength", bits(96, 32)};
};

struct ErfHeader : Layout<ErfHeader, 16> {
  /// Seconds, with 32 bits of fraction. It alone is little-endian.
  static constexpr F<std::uint64_t> time{"Timestamp", bits(0, 64)};
  static constexpr F<> type{"Type", bits(64, 8)};
  static constexpr F<> flags{"Flags", bits(72, 8)};
  static constexpr F<> record_bytes{"RecordLength", bits(80, 16)};
  static constexpr F<> wire_bytes{"WireLength", bits(112, 16)};
};

constexpr unsigned erf_infiniband = 21;
constexpr unsigned erf_varying_length = 4;
constexpr unsigned variant_crc_bytes = 2;

template <class Header>
void append(Buffer& record, const Header& header) {
  record.insert(record.end(), header.bytes.begin(), header.bytes.end());
}

PcapFileHeader pcap_file_header() {
  using H = PcapFileHeader;
  constexpr unsigned link_type_erf = 197;
  return H{}
      .set(H::magic, 0xA1B2C3D4)
      .set(H::major_version, 2)
      .set(H::minor_version, 4)
      .set(H::longest_record, 4096)
      .set(H::link_type, link_type_erf);
}

LocalRouteHeader local_route_header(const hardware::Packet& packet) {
  using H = LocalRouteHeader;
  constexpr unsigned transport_follows = 2;
  constexpr unsigned grh_follows = 3;
  // A purely directed SMP has no source LID on the wire.
  return H{}
      .set(H::vl, packet.is_on_vl15() ? 15 : 0)
      .set(H::sl, packet.sl)
      .set(H::next_header, packet.grh ? grh_follows : transport_follows)
      .set(H::dlid, packet.dlid)
      .set(H::length_words, packet.size_words())
      .set(H::slid, packet.dlid == permissive_lid ? permissive_lid : packet.slid);
}

GlobalRouteHeader global_route_header(const hardware::Packet& packet) {
  using H = GlobalRouteHeader;
  constexpr unsigned transport_follows = 0x1B;
  constexpr unsigned routing_bytes = LocalRouteHeader::size_bytes + H::size_bytes;
  return H{}
      .set(H::ip_version, 6)
      .set(H::traffic_class, packet.grh->traffic_class)
      .set(H::flow_label, packet.grh->flow_label)
      .set(H::payload_bytes, 4 * packet.size_words() - routing_bytes)
      .set(H::next_header, transport_follows)
      .set(H::hop_limit, packet.grh->hop_limit)
      .set(H::sgid, packet.grh->source)
      .set(H::dgid, packet.grh->destination);
}

DatagramHeaders datagram_headers(const hardware::Packet& packet) {
  using H = DatagramHeaders;
  constexpr unsigned unreliable_datagram_send = 0x64;
  return H{}
      .set(H::opcode, unreliable_datagram_send)
      .set(H::pad_bytes, (4 - packet.mad.size() % 4) % 4)
      .set(H::pkey, packet.pkey)
      .set(H::destination_qp, packet.destination_qp)
      .set(H::qkey, packet.is_on_vl15() ? 0 : packet.qkey)
      .set(H::source_qp, packet.source_qp);
}

constexpr std::size_t block_bytes = std::size_t{64} << 10;

/// A capture loses no packet, so a slow reader holds the fabric up. False if it takes nothing for
/// a second, and the process has been asked to stop.
bool wait_for_reader(const FileDescriptor& pipe) {
  pollfd watched{pipe.get(), POLLOUT, 0};
  if (::poll(&watched, 1, 1000) != 0) return true;
  sigset_t pending;
  ::sigpending(&pending);
  return std::ranges::none_of(std::array{SIGTERM, SIGINT, SIGHUP, SIGQUIT},
                              [&](int number) { return ::sigismember(&pending, number) == 1; });
}

}  // namespace

Result<Capture> Capture::create(const std::string& path) {
  FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || ::fcntl(file.get(), F_SETFL, O_NONBLOCK) != 0) {
    return fail_with_errno("cannot write " + path);
  }
  return Capture(path, std::move(file));
}

Capture::Capture(std::string path, FileDescriptor file)
    : path_(std::move(path)),
      file_(std::move(file)),
      to_wall_clock_(std::chrono::system_clock::now().time_since_epoch() -
                     Clock::now().time_since_epoch()) {
  const PcapFileHeader header = pcap_file_header();
  unwritten_.assign(header.bytes.begin(), header.bytes.end());
}

void Capture::write(const hardware::Packet& packet, TimePoint time) {
  constexpr std::uint64_t billion = 1'000'000'000;
  const auto nanoseconds =
      static_cast<std::uint64_t>((time.time_since_epoch() + to_wall_clock_).count());
  const std::uint64_t fixed_point =
      (nanoseconds / billion << 32) + (nanoseconds % billion << 32) / billion;
  const unsigned wire_bytes = 4 * packet.size_words() + variant_crc_bytes;
  const unsigned record_bytes = ErfHeader::size_bytes + wire_bytes;

  const std::size_t start = unwritten_.size();
  append(unwritten_,
         PcapRecordHeader{}
             .set(PcapRecordHeader::seconds, static_cast<std::uint32_t>(nanoseconds / billion))
             .set(PcapRecordHeader::microseconds,
                  static_cast<std::uint32_t>(nanoseconds % billion / 1000))
             .set(PcapRecordHeader::captured_bytes, record_bytes)
             .set(PcapRecordHeader::original_bytes, record_bytes));
  append(unwritten_, ErfHeader{}
                         .set(ErfHeader::time, __builtin_bswap64(fixed_point))
                         .set(ErfHeader::type, erf_infiniband)
                         .set(ErfHeader::flags, erf_varying_length)
                         .set(ErfHeader::record_bytes, record_bytes)
                         .set(ErfHeader::wire_bytes, wire_bytes));
  append(unwritten_, local_route_header(packet));
  if (packet.grh) append(unwritten_, global_route_header(packet));
  append(unwritten_, datagram_headers(packet));
  unwritten_.insert(unwritten_.end(), packet.mad.begin(), packet.mad.end());
  unwritten_.resize(start + PcapRecordHeader::size_bytes + record_bytes);  // The CRCs stay zero.
  if (unwritten_.size() >= block_bytes) (void)flush();
}

Result<void> Capture::flush() {
  for (Bytes rest = unwritten_; !rest.empty() && outcome_;) {
    const ssize_t size = ::write(file_.get(), rest.data(), rest.size());
    if (size >= 0) {
      rest = rest.subspan(size);
    } else if (errno != EAGAIN) {
      outcome_ = fail_with_errno("cannot write " + path_);
    } else if (!wait_for_reader(file_)) {
      outcome_ = fail(std::errc::io_error, "cannot write {}: its reader has stopped", path_);
    }
  }
  unwritten_.clear();
  return outcome_;
}

}  // namespace madloom
