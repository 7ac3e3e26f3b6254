// Left alone, OpenSM reads the host's configuration and writes the host's cache and log, whichever
// fabric it manages. However it was started, it is here started again with files of its own.

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <syslog.h>

#include "madloom/base/argument_vector.hpp"
#include "madloom/ipc/remote_host.hpp"

namespace madloom::dropin {
namespace {

// Holds the id of the process that is already confined. An exec keeps it and a child does not.
constexpr const char* confined_variable = "MADLOOM_CONFINED_OPENSM";

struct HostFile {
  std::string_view config_key;
  const char* option;
  const char* own_name;
};

constexpr std::array<HostFile, 5> host_files{{

    {"log_file", "--log_file", "opensm.log"},
    {"partition_config_file", "--Pconfig", "partitions.conf"},
    {"qos_policy_file", "--qos_policy_file", "qos-policy.conf"},
    {"prefix_routes_file", "--prefix_routes_file", "prefix-routes.conf"},
    {"torus_config", "--torus_config", "torus-2QoS.conf"},
}};

// OpenSM takes long options after one dash too.
std::string config_named_in(std::span<char*> arguments) {
  std::string path;
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    std::string_view word = arguments[index];
    if (word.starts_with("--")) word.remove_prefix(1);
    if (word == "-F" || word == "-config") {
      if (index + 1 < arguments.size()) path = arguments[++index];
    } else if (word.starts_with("-config=")) {
      path = word.substr(word.find('=') + 1);
    } else if (word.starts_with("-F")) {
      path = word.substr(2);
    }
  }
  return path;
}

std::set<std::string, std::less<>> keys_in(const std::string& config) {
  std::set<std::string, std::less<>> keys;
  std::ifstream file(config);
  for (std::string key, value; file >> key && std::getline(file, value);) {
    // `opensm -c` saves the paths that it was given here, and they go with their fabric.
    const bool is_ours =
        value.find("/madloom-") != std::string::npos && value.find("/opensm-") != std::string::npos;
    if (!is_ours) keys.insert(key);
  }
  return keys;
}

// Two of the host's files have no option, only a key.
std::string write_own_config(const std::string& folder) {
  std::string path = folder + "/opensm.conf";
  std::ofstream(path) << "node_name_map_name /dev/null\nper_module_logging_file /dev/null\n";
  return path;
}

// Ours come first, so the user's own options win. So does whatever the user's own file sets.
std::vector<std::string> confined_arguments(std::span<char*> given, const std::string& folder) {
  std::vector<std::string> arguments{given[0]};
  const std::string config = config_named_in(given);
  if (config.empty()) arguments.insert(arguments.end(), {"--config", write_own_config(folder)});
  const auto keys = keys_in(config);
  if (!keys.contains("dump_files_dir")) {
    arguments.insert(arguments.end(), {"--dump_files_dir", std::getenv("OSM_TMP_DIR")});
  }
  for (const HostFile& file : host_files) {
    if (keys.contains(file.config_key)) continue;
    arguments.insert(arguments.end(), {file.option, folder + "/" + file.own_name});
  }
  arguments.insert(arguments.end(), given.begin() + 1, given.end());
  return arguments;
}

Error restart_confined(std::span<char*> given) {
  const auto folder =
      RemoteHost::connect(RemoteAddress::from_environment()).and_then([](const RemoteHost& host) {
        return host.ask(ipc::Operation::opensm_folder);
      });
  if (!folder) return folder.error();
  if (::mkdir(folder->body.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    return fail_with_errno("cannot make " + folder->body).value();
  }
  ::setenv("OSM_CACHE_DIR", folder->body.c_str(), 0);
  ::setenv("OSM_TMP_DIR", folder->body.c_str(), 0);
  ::setenv(confined_variable, std::to_string(::getpid()).c_str(), 1);

  std::vector<std::string> arguments = confined_arguments(given, folder->body);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  ::execv(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)), argument_vector(arguments).data());
  return fail_with_errno("cannot start OpenSM again with its own files").value();
}

[[gnu::constructor]] void confine_opensm(int argc, char** argv) {
  if (::dlsym(RTLD_DEFAULT, "osm_opensm_init") == nullptr) {
    ::dlerror();  // The program must not find our miss there.
    return;
  }
  const char* confined = std::getenv(confined_variable);
  if (confined != nullptr && confined == std::to_string(::getpid())) {
    // "Entering MASTER state" in the host's journal would be a false alarm.
    ::setlogmask(LOG_MASK(LOG_EMERG));
    return;
  }
  const Error error = restart_confined({argv, static_cast<std::size_t>(argc)});
  std::fprintf(stderr, "madloom: %s\n", error.message.c_str());
  std::_Exit(1);
}

}  // namespace
}  // namespace madloom::dropin
