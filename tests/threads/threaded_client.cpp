// Uses libibumad as OpenSM does: several threads send while others wait, and those are cancelled.

#include <atomic>
#include <cstdio>
#include <functional>
#include <thread>
#include <vector>

#include <infiniband/umad.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "madloom/wire/node_attributes.hpp"
#include "madloom/wire/smp.hpp"

namespace madloom {
namespace {

constexpr unsigned sender_count = 4;
constexpr unsigned requests_each = 2000;

struct Shared {
  int port = umad_open_port(nullptr, 0);
  int agent = umad_register(port, raw(MgmtClass::subnet_directed), 1, 0, nullptr);
  std::array<std::atomic<unsigned>, sender_count * requests_each> answers{};
  std::atomic<unsigned> answered = 0;
  std::atomic<unsigned> failures = 0;
};

void* receive_for_ever(void* argument) {
  auto& shared = *static_cast<Shared*>(argument);
  thread_local std::array<std::uint64_t, 64> buffer;
  while (true) {
    int length = ib_mad_bytes;
    if (umad_recv(shared.port, buffer.data(), &length, -1) < 0 || umad_status(buffer.data()) != 0) {
      ++shared.failures;
      continue;
    }
    const View<MadHeader> header(
        {static_cast<std::uint8_t*>(umad_get_mad(buffer.data())), ib_mad_bytes});
    ++shared.answers.at(header[MadHeader::tid_low]);
    ++shared.answered;
  }
}

void send_all(Shared& shared, unsigned first_tid, unsigned count) {
  std::array<std::uint64_t, 64> buffer{};
  const MutableBytes mad(static_cast<std::uint8_t*>(umad_get_mad(buffer.data())), ib_mad_bytes);
  umad_set_addr(buffer.data(), raw(permissive_lid), 0, 0, 0);
  Editor<Smp>(mad).set(Smp::dr_slid, permissive_lid).set(Smp::dr_dlid, permissive_lid);
  Editor<MadHeader> header(mad);
  header.set(MadHeader::base_version, BaseVersion::infiniband)
      .set(MadHeader::mgmt_class, MgmtClass::subnet_directed)
      .set(MadHeader::class_version, 1)
      .set(MadHeader::method, Method::get)
      .set(MadHeader::attribute_id, NodeInfo::id);
  for (unsigned tid = first_tid; tid < first_tid + count; ++tid) {
    header.set(MadHeader::tid_low, tid);
    if (umad_send(shared.port, shared.agent, buffer.data(), ib_mad_bytes, 60'000, 0) != 0)
      ++shared.failures;
    if (tid % 500 == 1) umad_unregister(shared.port, umad_register(shared.port, 4, 1, 0, nullptr));
  }
}

/// Calls `work` in a thread that is cancelled at the first system call that allows it.
void run_cancelled(std::function<void()> work) {
  const auto body = [](void* argument) -> void* {
    pthread_cancel(pthread_self());
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  pthread_create(&thread, nullptr, body, &work);
  pthread_join(thread, nullptr);
}

bool port_outlives_cancelled_calls() {
  Shared shared;
  // The server rests meanwhile, so the next send must ring for it.
  umad_poll(shared.port, 20);
  run_cancelled([&] { send_all(shared, 0, 1); });
  run_cancelled([&] { umad_register(shared.port, 4, 1, 0, nullptr); });
  const bool is_answered = umad_poll(shared.port, 10'000) == 0;
  const bool is_in_step = umad_register(shared.port, 5, 1, 0, nullptr) == shared.agent + 2;
  run_cancelled([&] { umad_close_port(shared.port); });
  run_cancelled([] { umad_open_port(nullptr, 0); });
  return is_answered && is_in_step;
}

bool children_open_ports_of_their_own() {
  const int port = umad_open_port(nullptr, 0);
  const std::jthread busy([port](const std::stop_token& stop) {
    while (!stop.stop_requested()) umad_get_fd(port);
  });
  int status = 0;
  for (int count = 0; count < 100 && status == 0; ++count) {
    if (fork() == 0) {
      alarm(20);
      _exit(umad_open_port(nullptr, 0) < 0 ? 1 : 0);
    }
    wait(&status);
  }
  return status == 0;
}

bool run_once() {
  Shared shared;
  std::array<pthread_t, 2> receivers{};
  for (pthread_t& receiver : receivers)
    pthread_create(&receiver, nullptr, receive_for_ever, &shared);
  {
    std::vector<std::jthread> senders(sender_count);
    for (unsigned index = 0; index < sender_count; ++index) {
      senders[index] =
          std::jthread(send_all, std::ref(shared), index * requests_each, requests_each);
    }
  }
  while (shared.answered < shared.answers.size() && shared.failures == 0) std::this_thread::yield();
  for (const pthread_t receiver : receivers) {
    pthread_cancel(receiver);
    pthread_join(receiver, nullptr);
  }
  // A cancelled thread has left no lock behind.
  const bool is_empty = umad_poll(shared.port, 1) == -ETIMEDOUT;
  umad_close_port(shared.port);
  return is_empty && shared.failures == 0 &&
         std::ranges::all_of(shared.answers, [](const auto& count) { return count == 1; });
}

}  // namespace
}  // namespace madloom

int main() {
  if (!madloom::port_outlives_cancelled_calls()) {
    std::puts("a cancelled call has left its port broken");
    return 1;
  }
  if (!madloom::children_open_ports_of_their_own()) {
    std::puts("a child has inherited a lock");
    return 1;
  }
  for (int round = 0; round < 5; ++round) {
    if (madloom::run_once()) continue;
    std::puts("a request was not answered exactly once");
    return 1;
  }
  std::puts("every request was answered exactly once");
  return 0;
}
