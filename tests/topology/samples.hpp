#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "madloom/topology/text_reader.hpp"
#include "support/results.hpp"

namespace madloom {

/// As ibnetdiscover prints it: a switch, a two-port adapter with one cable, and an adapter whose
/// port has the node's GUID.
inline const std::string capture =
    "#\n"
    "# Topology file: generated on Tue Mar  2 10:00:00 2027\n"
    "#\n"
    "# Initiated from node 0002c90300000a00 port 0002c90300000a02\n"
    "\n"
    "vendid=0x2c9\n"
    "devid=0xd2f0\n"
    "sysimgguid=0x2c90300000ff0\n"
    "switchguid=0x2c90300000f00(2c90300000f00)\n"
    "Switch\t41 \"S-0002c90300000f00\"\t\t# \"leaf\" enhanced port 0 lid 13 lmc 0\n"
    "[3]\t\"H-0002c90300000a00\"[2](2c90300000a02) \t\t# \"alpha mlx4_0 \" lid 16 4xFDR10\n"
    "[41]\t\"H-0002c90300000a01\"[1](2c90300000a01) \t\t# \"beta mlx5_0\" lid 9 2xXDR\n"
    "\n"
    "vendid=0x2c9\n"
    "devid=0x1003\n"
    "sysimgguid=0x2c90300000a03\n"
    "caguid=0x2c90300000a00\n"
    "Ca\t2 \"H-0002c90300000a00\"\t\t# \"alpha mlx4_0 \"\n"
    "[2](2c90300000a02) \t\"S-0002c90300000f00\"[3]\t\t# lid 16 lmc 2 \"leaf\" lid 13 4xFDR10\n"
    "\n"
    "vendid=0x2c9\n"
    "devid=0x1023\n"
    "sysimgguid=0x2c90300000a01\n"
    "caguid=0x2c90300000a01\n"
    "Ca\t1 \"H-0002c90300000a01\"\t\t# \"beta mlx5_0\"\n"
    "[1](2c90300000a01) \t\"S-0002c90300000f00\"[41]\t\t# lid 9 lmc 0 \"leaf\" lid 13 2xXDR\n";

inline Topology parse(std::string_view text) { return must(parse_topology(text, "f")); }

template <class T>
std::string message_of(const Result<T>& result) {
  return result ? "(no error)" : result.error().message;
}

inline std::string refusal(std::string_view text) { return message_of(parse_topology(text, "f")); }

inline auto says(const std::string& location, const std::string& cause) {
  return testing::AllOf(testing::StartsWith(location + ": "), testing::HasSubstr(cause));
}

inline std::string rate_at(const Topology& topology, NodeIndex node, unsigned port) {
  return to_string(topology.nodes[node].ports[port].rate);
}

/// Replaces every occurrence. There must be one.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, testing::HasSubstr(std::string(from)));
  for (auto at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline bool same_fabric(const Topology& one, const Topology& other) {
  return one.nodes == other.nodes && one.origin == other.origin;
}

inline std::size_t cabled_ports(const Topology& topology) {
  std::size_t count = 0;
  for (const auto& node : topology.nodes) {
    for (const auto& port : node.ports) count += port.peer ? 1 : 0;
  }
  return count;
}

/// A folder that is removed with its owner.
class ScratchFolder {
 public:
  ScratchFolder() : path_(testing::TempDir() + "topology-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

  std::string write(const std::string& name, std::string_view text) const {
    std::string file = path_ + "/" + name;
    std::ofstream(file) << text;
    return file;
  }

 private:
  std::string path_;
};

/// What a shell command prints. It must succeed.
inline std::string output_of(const std::string& command) {
  std::string output;
  FILE* pipe = ::popen(command.c_str(), "r");
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  EXPECT_EQ(::pclose(pipe), 0) << command << "\n" << output;
  return output;
}

}  // namespace madloom
