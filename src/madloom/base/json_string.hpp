#pragma once

#include <string>
#include <string_view>

namespace madloom {

/// Any bytes as a JSON string, with its quotes, in ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace madloom
