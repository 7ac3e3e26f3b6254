#include "madloom/cli/sim/attachment.hpp"

#include <cerrno>
#include <cstdlib>

#include <fmt/format.h>

#include "madloom/cli/sim/locations.hpp"

namespace madloom::cli {
namespace {

void append_to_list(const char* variable, const std::string& entry) {
  const char* value = std::getenv(variable);
  const std::string list = value == nullptr ? "" : value;
  if ((":" + list + ":").find(":" + entry + ":") != std::string::npos) return;
  ::setenv(variable, (list.empty() ? entry : list + ":" + entry).c_str(), 1);
}

// The loader only warns about a library that it cannot preload, and then the real one is used.
Result<std::string> preloadable_library(const std::string& folder) {
  const std::string library = folder + "/libibumad.so.3";
  if (::access(library.c_str(), R_OK) != 0) return fail_with_errno("cannot use " + library);
  const auto is_plain = [](const std::string& path) {
    return path.find_first_of(" :$") == std::string::npos;
  };
  if (is_plain(library)) return library;

  const auto links = user_folder();
  if (!links) return fail(links.error());
  const std::string link =
      fmt::format("{}/libibumad-{:x}.so", *links, std::hash<std::string>()(library));
  if (!is_plain(link))
    return fail(std::errc::invalid_argument, "the loader cannot preload a path like {}", link);
  if (::symlink(library.c_str(), link.c_str()) != 0 && errno != EEXIST)
    return fail_with_errno(link);
  return link;
}

}  // namespace

std::string AttachOptions::host_lines() const { return fmt::to_string(fmt::join(hosts, "\n")); }

void add_attach_options(Command& command, AttachOptions& options) {
  command
      .option("--host", "NODE", options.hosts,
              "the node to run on, by id, description or GUID; repeat it for a host with several "
              "adapters")
      .option("--sysfs", "DIR", options.sysfs,
              "keep the host's class/infiniband tree current in DIR")
      .child_command(options.command);
}

void add_socket_option(Command& command, std::string& socket) {
  command.option("--socket", "PATH", socket,
                 "the fabric's socket (default: $MADLOOM_SOCKET, else one for each user)");
}

Result<void> attach_environment(const RemoteAddress& address) {
  const auto folder = private_folder();
  if (!folder) return fail(folder.error());
  const auto library = preloadable_library(*folder);
  if (!library) return fail(library.error());
  // By path, because a program with an RPATH ignores LD_LIBRARY_PATH.
  append_to_list("LD_PRELOAD", *library);
  // Debian keeps the stock tools where only root looks, and a build keeps its OpenSM privately.
  if (std::getenv("PATH") == nullptr) ::setenv("PATH", "/usr/bin:/bin", 1);
  append_to_list("PATH", "/usr/sbin");
  if (folder->find(':') == std::string::npos) append_to_list("PATH", *folder);
  ::setenv(ipc::socket_variable, address.socket.c_str(), 1);
  if (!address.host.empty()) ::setenv(ipc::host_variable, address.host.c_str(), 1);
  return {};
}

Result<std::vector<std::string>> guarded(const AttachOptions& options, const std::string& socket,
                                         const std::string& state_folder) {
  const auto program = own_executable();
  if (!program) return fail(program.error());
  std::vector<std::string> line{*program, "sim", "exec", "--socket=" + socket,
                                fmt::format("--guard={}:{}", ::getpid(), state_folder)};
  for (const std::string& host : options.hosts) line.push_back("--host=" + host);
  if (!options.sysfs.empty()) line.push_back("--sysfs=" + options.sysfs);
  line.emplace_back("--");
  line.insert(line.end(), options.command.begin(), options.command.end());
  return line;
}

}  // namespace madloom::cli
