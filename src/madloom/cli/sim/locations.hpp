#pragma once

#include <string>

#include "madloom/base/result.hpp"

// Where the simulator finds and keeps its files.
namespace madloom::cli {

Result<std::string> own_executable();

/// The folder beside the program that holds the replacement for libibumad.
Result<std::string> private_folder();

/// A folder that only this user can enter, and that stays the same from run to run.
Result<std::string> user_folder();

/// `given` if it is not empty, else MADLOOM_SOCKET, else one in the user's folder. It is absolute,
/// since the programs that get it may change their working folder.
Result<std::string> socket_path(const std::string& given);

/// A new folder that only this user can enter. It is removed with all that it holds.
class TemporaryFolder {
 public:
  static Result<TemporaryFolder> create();
  /// Takes over one that another process made.
  explicit TemporaryFolder(std::string path) : path_(std::move(path)) {}
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace madloom::cli
