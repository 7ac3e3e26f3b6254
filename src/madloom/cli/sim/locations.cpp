#include "madloom/cli/sim/locations.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <sys/stat.h>
#include <unistd.h>

#include "madloom/ipc/remote_host.hpp"

namespace madloom::cli {
namespace {

namespace fs = std::filesystem;

Result<std::string> checked(const fs::path& path, std::error_code error, std::string_view what) {
  if (error) return fail(static_cast<std::errc>(error.value()), "{}: {}", what, error.message());
  return path.string();
}

}  // namespace

Result<std::string> own_executable() {
  std::error_code error;
  const fs::path path = fs::read_symlink("/proc/self/exe", error);
  return checked(path, error, "cannot find this program's own file");
}

Result<std::string> private_folder() {
  return own_executable().and_then([](const std::string& program) -> Result<std::string> {
    return (fs::path(program).parent_path().parent_path() / "lib/madloom").string();
  });
}

Result<std::string> user_folder() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  const std::string path = runtime != nullptr && *runtime == '/'
                               ? fmt::format("{}/madloom", runtime)
                               : fmt::format("/tmp/madloom-{}", ::geteuid());
  struct stat status {};
  if ((::mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      ::lstat(path.c_str(), &status) != 0) {
    return fail_with_errno("cannot make " + path);
  }
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() ||
      (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    return fail(std::errc::permission_denied, "{} is not a folder of this user's alone", path);
  }
  return path;
}

Result<std::string> socket_path(const std::string& given) {
  const std::string path = given.empty() ? RemoteAddress::from_environment().socket : given;
  if (path.empty()) {
    return user_folder().and_then(
        [](const std::string& folder) { return Result<std::string>(folder + "/fabric.sock"); });
  }
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  return checked(absolute, error, path);
}

Result<TemporaryFolder> TemporaryFolder::create() {
  std::error_code error;
  fs::path parent = fs::temp_directory_path(error);
  if (!error) parent = fs::absolute(parent, error);
  auto path = checked(parent / "madloom-XXXXXX", error, "cannot use the temporary folder");
  if (!path) return fail(path.error());
  if (::mkdtemp(path->data()) == nullptr)
    return fail_with_errno("cannot make a folder in " + parent.string());
  return TemporaryFolder(std::move(*path));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

}  // namespace madloom::cli
