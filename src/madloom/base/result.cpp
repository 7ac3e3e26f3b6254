#include "madloom/base/result.hpp"

#include <cerrno>

namespace madloom {

Failure fail_with_errno(std::string_view what) {
  const auto code = static_cast<std::errc>(errno);
  return fail(code, "{}: {}", what, std::make_error_code(code).message());
}

}  // namespace madloom
