#include "madloom/base/json_string.hpp"

#include <nlohmann/json.hpp>

namespace madloom {

std::string json_string(std::string_view text) {
  constexpr bool ensure_ascii = true;
  return nlohmann::json(text).dump(-1, ' ', ensure_ascii, nlohmann::json::error_handler_t::replace);
}

}  // namespace madloom
