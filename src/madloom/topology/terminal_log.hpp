#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace madloom {

// What a terminal, a web page or a mail adds to a text that passes through it.

/// The text as it was, if anything was done to it. Lines keep their numbers.
/// - Colour, cursor and title codes go.
/// - So do libibmad's warnings, which may land in the middle of a line.
/// - A line with a no-break space outside quotes gets plain spaces throughout. In any other line
///   they are part of a name.
std::optional<std::string> repair_copied_text(std::string_view text);

/// What was typed after the shell's prompt, if the line starts with one.
std::optional<std::string_view> typed_at_prompt(std::string_view line);

/// Whether the line is a banner of a terminal's log, or a warning of a program.
bool is_log_message(std::string_view line);

}  // namespace madloom
