#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace madloom {

/// Text in aligned columns. Its cells must be printable.
class Table {
 public:
  enum class Align : std::uint8_t { left, right };
  enum class Colour : std::uint8_t { off, on };

  struct Column {
    std::string_view heading;
    Align align = Align::left;
    bool is_alarming = false;  ///< Red, where there is colour.
  };

  explicit Table(std::initializer_list<Column> columns);

  /// The next cell. Rows follow from the number of columns.
  Table& operator<<(std::string_view cell);

  std::string text(Colour colour) const;

 private:
  struct Cell {
    std::size_t size_bytes;
    std::size_t width;
  };

  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::vector<Cell> cells_;
  std::string contents_;
};

}  // namespace madloom
