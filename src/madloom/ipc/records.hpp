#pragma once

#include <optional>

#include "madloom/ipc/shared_memory.hpp"
#include "madloom/port/message.hpp"

namespace madloom::ipc {

/// What precedes each message in a ring, in either direction.
struct RecordHeader : Layout<RecordHeader, 64> {
  static constexpr F<> size{"Size", bits(0, 32)};
  static constexpr F<AgentId> agent{"Agent", bits(32, 32)};
  static constexpr F<Outcome> outcome{"Outcome", bits(64, 8)};
  static constexpr F<RmppStatus> rmpp_status{"RMPPStatus", bits(72, 8)};
  static constexpr F<Backoff> backoff{"Backoff", bits(80, 8)};
  static constexpr F<bool> has_grh{"HasGRH", bits(88, 8)};
  static constexpr F<> retries{"Retries", bits(96, 32)};
  static constexpr F<Duration::rep> timeout_ns{"Timeout", bits(128, 64)};
  static constexpr F<Lid> lid{"LID", bits(192, 32)};
  static constexpr F<> qpn{"QPN", bits(224, 32)};
  static constexpr F<> qkey{"Q_Key", bits(256, 32)};
  static constexpr F<std::uint16_t> pkey_index{"P_KeyIndex", bits(288, 16)};
  static constexpr F<std::uint8_t> sl{"SL", bits(304, 8)};
  static constexpr F<std::uint8_t> path_bits{"PathBits", bits(312, 8)};
  static constexpr F<Gid> gid{"GID", bits(320, 128)};
  static constexpr F<> flow_label{"FlowLabel", bits(448, 32)};
  static constexpr F<std::uint8_t> gid_index{"GIDIndex", bits(480, 8)};
  static constexpr F<std::uint8_t> hop_limit{"HopLimit", bits(488, 8)};
  static constexpr F<std::uint8_t> traffic_class{"TrafficClass", bits(496, 8)};
  static constexpr auto fields =
      field_list(size, agent, outcome, rmpp_status, backoff, has_grh, retries, timeout_ns, lid, qpn,
                 qkey, pkey_index, sl, path_bits, gid, flow_label, gid_index, hop_limit,
                 traffic_class, reserved(504, 8));
};
static_assert(fields_tile<RecordHeader>());

/// A send is a record too: its address is the destination, and its outcome is unused.
using Record = Received;

RecordHeader header_of(const Record& record);

/// The writing end of a ring. It trusts nothing in shared memory.
class RingWriter {
 public:
  explicit RingWriter(Ring& ring) : ring_(ring) {}

  /// Takes as much as fits, and returns the rest.
  Bytes write(Bytes bytes);
  bool has_room_for(std::size_t size);
  /// Lets the reader see what has been written.
  void publish() { ring_.written.store(written_); }
  /// After `publish`: whether the ring is no longer as this end left it.
  bool has_rival() const { return ring_.written.load() != written_; }

 private:
  Ring& ring_;
  std::uint64_t written_ = 0;
  std::size_t known_room_ = ring_bytes;  // Spares most writes a look at the reader's cache line.
};

/// The reading end of a ring. It copies each record out before it believes any of it. A record may
/// be larger than the ring.
class RecordReader {
 public:
  explicit RecordReader(Ring& ring) : ring_(ring) {}

  /// The next record, once all of it has come. It stays the next until `pop`, and its bytes last
  /// until the `peek` after that. An error means that the ring is corrupt.
  Result<std::optional<Record>> peek();
  void pop() { header_bytes_ = 0; }
  /// Ends the life of the popped record's bytes early, which matters if they are many.
  void release_bytes() { recycle(body_); }

  std::uint64_t position() const { return read_; }
  /// Without a look at the writer's cache line.
  bool knows_of_more() const { return read_ != known_written_; }
  bool has_part_of_record() const { return header_bytes_ > 0; }
  /// Whether the ring is no longer as this end left it.
  bool has_rival() const { return ring_.read.load() != published_; }

 private:
  void prefetch_record() const;
  Bytes take(std::size_t most, std::uint64_t written);

  Ring& ring_;
  std::uint64_t read_ = 0;
  // Both positions change cores only once a batch. An empty ring always shows as empty.
  std::uint64_t known_written_ = 0;
  std::uint64_t published_ = 0;
  RecordHeader header_;
  std::size_t header_bytes_ = 0;
  Buffer body_;
};

}  // namespace madloom::ipc
