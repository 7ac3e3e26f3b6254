#include "madloom/cli/terminal.hpp"

#include <cstdio>
#include <cstdlib>

#include <unistd.h>

namespace madloom::cli {

bool is_capable_terminal(int descriptor) {
  const char* const kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Table::Colour output_colour() {
  const char* const refusal = std::getenv("NO_COLOR");
  const bool is_wanted = refusal == nullptr || *refusal == '\0';
  return is_wanted && is_capable_terminal(STDOUT_FILENO) ? Table::Colour::on : Table::Colour::off;
}

void StatusLine::show(const std::string& text) {
  std::fprintf(stderr, "\r%s\x1b[K", text.c_str());
  is_shown_ = true;
}

}  // namespace madloom::cli
