#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

#include <fmt/core.h>
#include <tl/expected.hpp>

namespace madloom {

/// An expected failure: a code for programs, and a sentence for people that names the cause.
struct Error {
  std::errc code{};
  std::string message;
  std::uint16_t mad_status = 0;  ///< The Status field of the reply, if a peer refused.
};

/// A value, or the `Error` that says why there is none.
template <class T>
class [[nodiscard]] Result : public tl::expected<T, Error> {
 public:
  using tl::expected<T, Error>::expected;

  /// For short programs: the value, or a `std::runtime_error` with the error's message.
  T or_throw() && {
    if (!this->has_value()) throw std::runtime_error(this->error().message);
    if constexpr (!std::is_void_v<T>) return std::move(**this);
  }
};

/// Converts to a failed `Result` of any type.
using Failure = tl::unexpected<Error>;

inline Failure fail(Error error) { return Failure(std::move(error)); }

/// A failure whose message is formatted as by `fmt::format`.
template <class... Args>
Failure fail(std::errc code, fmt::format_string<Args...> format, Args&&... args) {
  return fail(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

/// The failure of the system call just made, as "WHAT: the text of errno".
Failure fail_with_errno(std::string_view what);

}  // namespace madloom

/// Lets `and_then` take a function that returns a `Result`.
template <class T>
struct tl::detail::is_expected_impl<madloom::Result<T>> : std::true_type {};
