#pragma once

#include <cstddef>
#include <vector>

#include "madloom/base/result.hpp"
#include "madloom/wire/layout.hpp"

namespace madloom {

/// The records in an SA's reply. It is a view, and lasts as long as the reply's bytes.
class SaTable {
 public:
  /// `message` holds at least the SA header. A table that cannot be whole is an error.
  static Result<SaTable> read(Bytes message, std::size_t record_bytes);

  std::size_t size() const { return count_; }
  Bytes operator[](std::size_t index) const {
    return data_.subspan(index * stride_bytes_, record_bytes_);
  }

 private:
  Bytes data_;
  std::size_t record_bytes_ = 0;
  std::size_t stride_bytes_ = 0;
  std::size_t count_ = 0;
};

}  // namespace madloom
