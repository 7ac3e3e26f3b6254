#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "madloom/hardware/network.hpp"

/// The control language of a virtual fabric.
namespace madloom::control {

template <class... Args>
Failure refuse(fmt::format_string<Args...> format, Args&&... args) {
  return fail(std::errc::invalid_argument, format, std::forward<Args>(args)...);
}

/// Scripts are often pasted from the console.
std::string_view without_console_prompt(std::string_view line);

/// Cuts a line at blanks outside quotes, and drops a comment. A port in brackets stays with the
/// name before it.
Result<std::vector<std::string>> split_words(std::string_view line);

/// Makes one line of the words that a shell has split, with quotes back around any that needs them.
std::string join_words(std::span<const std::string> words);

/// A node, and one of its ports if the user named one.
struct Target {
  hardware::Node* node = nullptr;
  hardware::Port* port = nullptr;

  /// The named port, or else all of them.
  std::span<hardware::Port> ports() const {
    return port != nullptr ? std::span(port, 1) : node->ports();
  }
};

/// Reads a command's arguments in order. After the first mistake every read gives a harmless
/// value, so a command reads them all, asks `finish` once, and only then changes anything.
class Arguments {
 public:
  Arguments(hardware::Network& network, std::vector<std::string> words)
      : network_(network), words_(std::move(words)) {}

  bool at_end() const { return error_ || next_ == words_.size(); }
  /// The first mistake, which may be a word too many.
  Result<void> finish();
  void reject(std::string message);

  std::string word(std::string_view what);
  std::uint64_t number(std::string_view what, std::uint64_t least, std::uint64_t most);
  /// From 0 to 100, with or without "%". Gives the fraction.
  double percentage();
  /// A number and us, ms, s, m or h. `bare` is the unit of a number alone, if it may stand alone.
  Duration time(std::optional<Duration> bare = {});
  /// Such as 100Gb/s, 100G or 12.5GB/s. Gives bytes a second.
  double data_rate();

  Target target();
  hardware::Node* node();
  /// A physical port. A node with only one needs no number.
  hardware::Port* cable_port();
  /// The port that holds a LID: on a switch, port 0.
  hardware::Port* end_port();

 private:
  struct Unit {
    std::string_view suffix;
    double factor;
  };

  double quantity(std::string_view what, std::span<const Unit> units, double most);

  hardware::Network& network_;
  std::vector<std::string> words_;
  std::size_t next_ = 0;
  std::optional<std::string> error_;
};

}  // namespace madloom::control
