#pragma once

#include <string>

#include "madloom/survey/table.hpp"

namespace madloom::cli {

bool is_capable_terminal(int descriptor);

Table::Colour output_colour();

/// The last line of the terminal. It is wiped at the end.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() {
    if (is_shown_) show("");
  }

  void show(const std::string& text);

 private:
  bool is_shown_ = false;
};

}  // namespace madloom::cli
