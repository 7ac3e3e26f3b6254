// Preloaded before a libibumad, this shows what a stock tool costs when its transport costs
// nothing. With RECORD_TO=FILE it saves each reply. With REPLAY_FROM=FILE it sends nothing, and
// answers from that file within the tool's own process. The tool must ask the same both times, from
// one thread.

#include <cstdio>
#include <cstdlib>
#include <queue>
#include <span>

#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace {

struct Reply {
  alignas(ib_user_mad_t) char header[sizeof(ib_user_mad_t)];
  umad_packet mad;
};

std::span<const Reply> load_replies() {
  const int file = ::open(std::getenv("REPLAY_FROM"), O_RDONLY | O_CLOEXEC);
  struct stat status {};
  if (::fstat(file, &status) != 0) std::abort();
  const void* first =
      ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  return {static_cast<const Reply*>(first), status.st_size / sizeof(Reply)};
}

template <class Function>
Function* original(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

const char* const record_path = std::getenv("RECORD_TO");
std::queue<umad_hdr> unanswered;

}  // namespace

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  if (record_path != nullptr) {
    return original(umad_send, "umad_send")(portid, agentid, umad, length, timeout_ms, retries);
  }
  unanswered.push(static_cast<const Reply*>(umad)->mad.mad_hdr);
  return 0;
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  if (record_path != nullptr) {
    static std::FILE* const record = std::fopen(record_path, "wbe");
    const int agent = original(umad_recv, "umad_recv")(portid, umad, length, timeout_ms);
    if (agent < 0 || std::fwrite(umad, sizeof(Reply), 1, record) != 1) std::abort();
    return agent;
  }
  static std::span<const Reply> replies = load_replies();
  if (replies.empty() || replies[0].mad.mad_hdr.attr_id != unanswered.front().attr_id) std::abort();
  Reply& reply = *static_cast<Reply*>(umad) = replies.front();
  reply.mad.mad_hdr.tid = unanswered.front().tid;
  replies = replies.subspan(1);
  unanswered.pop();
  *length = sizeof reply.mad;
  return static_cast<int>(static_cast<const ib_user_mad_t*>(umad)->agent_id);
}
