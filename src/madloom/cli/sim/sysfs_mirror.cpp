#include "madloom/cli/sim/sysfs_mirror.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <fcntl.h>

namespace madloom::cli {

Result<void> SysfsMirror::update() {
  const auto reply = host_.ask(ipc::Operation::describe_sysfs);
  if (!reply) return fail(reply.error());
  if (written_.empty()) remove_other_adapters(reply->body);
  std::istringstream listing(reply->body);
  for (std::string name, content;
       std::getline(listing, name, '\0') && std::getline(listing, content, '\0');) {
    std::string& known = written_[name];
    if (known == content) continue;
    if (auto written = write(name, content); !written) return written;
    known = content;
  }
  return {};
}

// An earlier run may have left its own. Only a folder that madloom made is touched.
void SysfsMirror::remove_other_adapters(const std::string& listing) const {
  std::error_code ignored;
  for (const auto& adapter :
       std::filesystem::directory_iterator(root_ + "/class/infiniband", ignored)) {
    std::string maker;
    std::ifstream(adapter.path() / "board_id") >> maker;
    const std::string prefix =
        fmt::format("class/infiniband/{}/", adapter.path().filename().string());
    if (maker == "madloom" && listing.find(prefix) == std::string::npos)
      std::filesystem::remove_all(adapter, ignored);
  }
}

Result<void> SysfsMirror::write(const std::string& name, const std::string& content) const {
  // The server may be another user's.
  if (name.find("..") != std::string::npos)
    return fail(std::errc::protocol_error, "the fabric names a file outside {}", root_);
  const std::filesystem::path path = root_ + "/" + name;
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error)
    return fail(std::errc::io_error, "cannot make {}: {}", path.parent_path().string(),
                error.message());

  const std::string draft = fmt::format("{}/.madloom-{}", root_, ::getpid());
  const FileDescriptor file(
      ::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644));
  if (!file || ::write(file.get(), content.data(), content.size()) != std::ssize(content) ||
      ::rename(draft.c_str(), path.c_str()) != 0) {
    return fail_with_errno("cannot write " + path.string());
  }
  return {};
}

}  // namespace madloom::cli
