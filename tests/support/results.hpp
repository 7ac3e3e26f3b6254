#pragma once

#include <stdexcept>
#include <type_traits>
#include <utility>

#include "madloom/base/result.hpp"

namespace madloom {

/// The value of a result that the test needs. An error fails the test with its message.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The error's code, or the zero code for success.
template <class T>
std::errc code_of(const Result<T>& result) {
  return result ? std::errc{} : result.error().code;
}

}  // namespace madloom
