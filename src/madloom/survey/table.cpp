#include "madloom/survey/table.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace madloom {
namespace {

/// In a terminal's cells, which fmt knows: it shows in how much padding the text needs.
std::size_t width_of(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text.size();
  const std::size_t room = 2 * text.size();
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

}  // namespace

Table::Table(std::initializer_list<Column> columns) : columns_(columns), widths_(columns.size()) {
  for (const Column& column : columns) *this << column.heading;
}

Table& Table::operator<<(std::string_view cell) {
  std::size_t& widest = widths_[cells_.size() % columns_.size()];
  cells_.push_back({cell.size(), width_of(cell)});
  widest = std::max(widest, cells_.back().width);
  contents_ += cell;
  return *this;
}

std::string Table::text(Colour colour) const {
  std::string text;
  std::size_t offset = 0;
  std::size_t owed_blanks = 0;  // Held back, so that no line ends in blanks.
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    const std::size_t number = index % columns_.size();
    const Column& column = columns_[number];
    const Cell cell = cells_[index];
    const std::size_t padding = widths_[number] - cell.width;
    if (column.align == Align::right) owed_blanks += padding;
    if (cell.size_bytes > 0) {
      const bool is_heading = index < columns_.size();
      const bool is_styled = colour == Colour::on && (is_heading || column.is_alarming);
      text.append(std::exchange(owed_blanks, 0), ' ');
      if (is_styled) text += is_heading ? "\x1b[1m" : "\x1b[31m";
      text.append(contents_, offset, cell.size_bytes);
      if (is_styled) text += "\x1b[0m";
    }
    offset += cell.size_bytes;
    owed_blanks += 2 + (column.align == Align::left ? padding : 0);
    if (number + 1 == columns_.size()) {
      text += '\n';
      owed_blanks = 0;
    }
  }
  return text;
}

}  // namespace madloom
