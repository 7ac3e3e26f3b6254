#include "madloom/client/sa_table.hpp"

#include <algorithm>

#include "madloom/wire/rmpp_header.hpp"
#include "madloom/wire/sa_header.hpp"

namespace madloom {
namespace {

bool is_blank(Bytes bytes) {
  return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

/// A reassembled message starts with its first segment's header. One that is Active but not First
/// was never cut into segments, and ibsim just drops what does not fit a MAD.
bool may_be_cut_short(Bytes message) {
  return message.size() == ib_mad_bytes && is_rmpp_active(message) &&
         !View<RmppHeader>(message)[RmppHeader::first];
}

}  // namespace

Result<SaTable> SaTable::read(Bytes message, std::size_t record_bytes) {
  SaTable table;
  table.data_ = message.subspan(SaHeader::size_bytes);
  table.record_bytes_ = record_bytes;
  table.stride_bytes_ = std::size_t{View<SaHeader>(message)[SaHeader::attribute_offset]} * 8;
  if (table.data_.empty() || (table.stride_bytes_ == 0 && is_blank(table.data_))) return table;
  if (may_be_cut_short(message)) {
    return fail(std::errc::bad_message,
                "only the first MAD of the table came: the port has no RMPP, as under ibsim");
  }
  if (table.stride_bytes_ < record_bytes) {
    return fail(std::errc::bad_message, "the table has records of {} bytes instead of {}",
                table.stride_bytes_, record_bytes);
  }
  // The last record may come without its padding.
  table.count_ = (table.data_.size() + table.stride_bytes_ - record_bytes) / table.stride_bytes_;
  const Bytes rest =
      table.data_.subspan(std::min(table.data_.size(), table.count_ * table.stride_bytes_));
  const bool is_exact = is_rmpp_active(message);
  if (is_exact ? !rest.empty() : !is_blank(rest)) {
    return fail(std::errc::bad_message, "the table ends in the middle of record {}",
                table.count_ + 1);
  }
  // A reply without RMPP has no length, and is filled up with zeros.
  while (!is_exact && table.count_ > 0 && is_blank(table[table.count_ - 1])) --table.count_;
  return table;
}

}  // namespace madloom
