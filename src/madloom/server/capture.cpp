#include "madloom/server/capture.hpp"

#include <pcap/pcap.h>

#include "madloom/wire/packet_headers.hpp"

namespace madloom {
namespace {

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
constexpr int longest_record = 4096;

template <class Header>
void append(Buffer& record, const Header& header) {
  record.insert(record.end(), header.bytes.begin(), header.bytes.end());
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

}  // namespace

void Capture::Close::operator()(pcap_dumper* dumper) const { ::pcap_dump_close(dumper); }

Result<Capture> Capture::create(const std::string& path) {
  FILE* file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) return fail_with_errno("cannot write " + path);
  const std::unique_ptr<pcap_t, decltype(&::pcap_close)> format(
      ::pcap_open_dead(DLT_ERF, longest_record), ::pcap_close);
  pcap_dumper* dumper = ::pcap_dump_fopen(format.get(), file);
  if (dumper == nullptr)
    return fail(std::errc::io_error, "{}: {}", path, ::pcap_geterr(format.get()));
  return Capture(path, dumper);
}

Capture::Capture(std::string path, pcap_dumper* dumper)
    : path_(std::move(path)),
      dumper_(dumper),
      to_wall_clock_(std::chrono::system_clock::now().time_since_epoch() -
                     Clock::now().time_since_epoch()) {}

void Capture::write(const hardware::Packet& packet, TimePoint time) {
  constexpr std::uint64_t billion = 1'000'000'000;
  const auto nanoseconds =
      static_cast<std::uint64_t>((time.time_since_epoch() + to_wall_clock_).count());
  const std::uint64_t fixed_point =
      (nanoseconds / billion << 32) + (nanoseconds % billion << 32) / billion;
  const unsigned wire_bytes = 4 * packet.size_words() + variant_crc_bytes;
  const unsigned record_bytes = ErfHeader::size_bytes + wire_bytes;

  record_.clear();
  append(record_, ErfHeader{}
                      .set(ErfHeader::time, __builtin_bswap64(fixed_point))
                      .set(ErfHeader::type, erf_infiniband)
                      .set(ErfHeader::flags, erf_varying_length)
                      .set(ErfHeader::record_bytes, record_bytes)
                      .set(ErfHeader::wire_bytes, wire_bytes));
  append(record_, local_route_header(packet));
  if (packet.grh) append(record_, global_route_header(packet));
  append(record_, datagram_headers(packet));
  record_.insert(record_.end(), packet.mad.begin(), packet.mad.end());
  record_.resize(record_bytes);  // The CRCs stay zero.

  const pcap_pkthdr header{{static_cast<time_t>(nanoseconds / billion),
                            static_cast<suseconds_t>(nanoseconds % billion / 1000)},
                           record_bytes,
                           record_bytes};
  ::pcap_dump(reinterpret_cast<u_char*>(dumper_.get()), &header, record_.data());
}

Result<void> Capture::flush() {
  if (::pcap_dump_flush(dumper_.get()) != 0) return fail_with_errno("cannot write " + path_);
  if (std::ferror(::pcap_dump_file(dumper_.get())) == 0) return {};
  return fail(std::errc::io_error, "cannot write {}: packets are missing from it", path_);
}

}  // namespace madloom
