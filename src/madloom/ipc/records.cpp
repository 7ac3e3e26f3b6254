#include "madloom/ipc/records.hpp"

#include <algorithm>

#include "madloom/base/large_buffer.hpp"

namespace madloom::ipc {
namespace {

using H = RecordHeader;

/// About one record. The other core owns those cache lines, and fetching them takes as long as
/// handling a MAD does.
constexpr std::size_t prefetch_bytes = 6 * cache_line_bytes;

enum class Intent : std::uint8_t { read = 0, write = 1 };

template <Intent intent>
void prefetch(const Ring& ring, std::uint64_t position, std::size_t size) {
  // Without optimisation, Clang 14 crashes unless this is a plain constant.
  constexpr int for_writing = raw(intent);
  for (std::size_t offset = 0; offset < size; offset += cache_line_bytes) {
    __builtin_prefetch(&ring.bytes[(position + offset) % ring_bytes], for_writing);
  }
}

Record record_of(const H& header, Bytes bytes) {
  Record record{
      .agent = header[H::agent],
      .outcome = header[H::outcome],
      .rmpp_status = header[H::rmpp_status],
      .address = {header[H::lid], header[H::qpn], header[H::qkey], header[H::pkey_index],
                  header[H::sl], header[H::path_bits]},
      .bytes = bytes,
      .options = {Duration(header[H::timeout_ns]), header[H::retries], header[H::backoff]}};
  if (header[H::has_grh]) {
    record.address.grh = {header[H::gid], header[H::gid_index], header[H::hop_limit],
                          header[H::traffic_class], header[H::flow_label]};
  }
  return record;
}

}  // namespace

RecordHeader header_of(const Record& record) {
  const Address& address = record.address;
  H header;
  header.set(H::size, static_cast<std::uint32_t>(record.bytes.size()))
      .set(H::agent, record.agent)
      .set(H::outcome, record.outcome)
      .set(H::rmpp_status, record.rmpp_status)
      .set(H::backoff, record.options.backoff)
      .set(H::retries, record.options.retries)
      .set(H::timeout_ns, record.options.timeout.count())
      .set(H::lid, address.lid)
      .set(H::qpn, address.qpn)
      .set(H::qkey, address.qkey)
      .set(H::pkey_index, address.pkey_index)
      .set(H::sl, address.sl)
      .set(H::path_bits, address.path_bits);
  if (!address.grh) return header;
  return header.set(H::has_grh, true)
      .set(H::gid, address.grh->gid)
      .set(H::flow_label, address.grh->flow_label)
      .set(H::gid_index, address.grh->gid_index)
      .set(H::hop_limit, address.grh->hop_limit)
      .set(H::traffic_class, address.grh->traffic_class);
}

bool RingWriter::has_room_for(std::size_t size) {
  if (known_room_ >= size) return true;
  const std::uint64_t unread = written_ - ring_.read.load();
  known_room_ = unread > ring_bytes ? 0 : ring_bytes - unread;
  return known_room_ >= size;
}

Bytes RingWriter::write(Bytes bytes) {
  const std::size_t size = has_room_for(bytes.size()) ? bytes.size() : known_room_;
  const std::size_t offset = written_ % ring_bytes;
  const std::size_t before_wrap = std::min(size, ring_bytes - offset);
  std::copy_n(bytes.data(), before_wrap, ring_.bytes.data() + offset);
  std::copy_n(bytes.data() + before_wrap, size - before_wrap, ring_.bytes.data());
  written_ += size;
  known_room_ -= size;
  if (known_room_ > 3 * prefetch_bytes) {
    prefetch<Intent::write>(ring_, written_ + 2 * prefetch_bytes, std::min(size, prefetch_bytes));
  }
  return bytes.subspan(size);
}

Result<std::optional<Record>> RecordReader::peek() {
  if (read_ == known_written_) {
    known_written_ = ring_.written.load();
    prefetch_record();
  }
  const std::uint64_t written = known_written_;
  if (written - read_ > ring_bytes) return fail(std::errc::protocol_error, "the ring is corrupt");

  if (header_bytes_ == 0) recycle(body_);
  while (header_bytes_ < H::size_bytes && read_ != written) {
    const Bytes part = take(H::size_bytes - header_bytes_, written);
    std::ranges::copy(part, header_.data() + header_bytes_);
    header_bytes_ += part.size();
  }
  const bool has_header = header_bytes_ == H::size_bytes;
  const std::size_t size = has_header ? header_[H::size] : 0;
  if (size > max_message_bytes) {
    return fail(std::errc::protocol_error, "the ring announces a message of {} bytes", size);
  }
  while (body_.size() < size && read_ != written) {
    const Bytes part = take(size - body_.size(), written);
    reserve_towards(body_, body_.size() + part.size(), size);
    body_.insert(body_.end(), part.begin(), part.end());
  }
  if (read_ != published_ && (read_ == written || read_ - published_ >= ring_bytes / 16)) {
    ring_.read.store(published_ = read_);
  }
  prefetch_record();
  if (!has_header || body_.size() < size) return std::nullopt;
  return record_of(header_, body_);
}

void RecordReader::prefetch_record() const {
  prefetch<Intent::read>(ring_, read_,
                         std::min<std::uint64_t>(known_written_ - read_, prefetch_bytes));
}

Bytes RecordReader::take(std::size_t most, std::uint64_t written) {
  const std::size_t offset = read_ % ring_bytes;
  const std::size_t size = std::min({most, written - read_, ring_bytes - offset});
  read_ += size;
  return Bytes(ring_.bytes).subspan(offset, size);
}

}  // namespace madloom::ipc
