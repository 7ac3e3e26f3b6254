#include "madloom/server/server.hpp"

#include <algorithm>

namespace madloom {
namespace {

using control::Arguments;
using control::Output;

// While rings are being polled, the sockets are looked at this often.
constexpr Duration socket_interval = std::chrono::microseconds(40);

}  // namespace

Result<std::unique_ptr<Server>> Server::start(control::Interpreter& interpreter, EventLoop& loop,
                                              const ServerOptions& options) {
  std::unique_ptr<Server> server(new Server(interpreter, loop, options));
  auto listener = Listener::open(options.socket_path, options.group, loop,
                                 std::bind_front(&Server::accept, server.get()));
  if (!listener) return fail(listener.error());
  server->listener_ = std::move(*listener);
  if (options.pcap_path.empty()) return server;

  auto capture = Capture::create(options.pcap_path);
  if (!capture) return fail(capture.error());
  server->fabric_.transit().tap =
      std::bind_front(&Capture::write, &server->capture_.emplace(std::move(*capture)));
  return server;
}

Server::Server(control::Interpreter& interpreter, EventLoop& loop, const ServerOptions& options)
    : fabric_(interpreter.fabric()),
      loop_(loop),
      tell_(options.tell),
      issm_files_(fabric_, loop, options.state_folder),
      services_{fabric_,
                interpreter,
                loop,
                issm_files_,
                options.state_folder,
                options.default_host,
                options.sm_is_starting} {
  fabric_.catch_up(Clock::now());
  add_commands();
}

Server::~Server() {
  while (!sessions_.empty()) close(sessions_.begin()->first);
  fabric_.transit().tap = nullptr;
  // `run` may never have come, and closing a session can still send packets.
  if (capture_) (void)capture_->flush();
}

Result<void> Server::run() {
  TimePoint next_socket_poll;
  TimePoint next_review;
  while (!is_stopping_) {
    const TimePoint now = Clock::now();
    fabric_.catch_up(now);
    const bool moved = exchange();
    if (now >= next_review) {
      next_review = now + ipc::Spinner::patience;
      review_ports(true);
    }
    while (!dismissed_.empty()) close(dismissed_.back());

    if (looked_at_.empty()) {
      if (auto flushed = capture_ ? capture_->flush() : Result<void>(); !flushed) return flushed;
      if (!is_stopping_) loop_.wait_until(std::max(now, fabric_.next_deadline()));
    } else if (now >= next_socket_poll) {
      next_socket_poll = now + socket_interval;
      loop_.poll();
    } else if (!moved) {
      spin(std::min(next_socket_poll, fabric_.next_deadline()));
    }
  }
  return capture_ ? capture_->flush() : Result<void>();
}

void Server::spin(TimePoint until) {
  const auto has_work = [this] { return std::ranges::any_of(looked_at_, &ServedPort::has_work); };
  if (!spinner_.spin(until, has_work) && spinner_.is_resting(Clock::now())) review_ports(false);
}

// Delivering to one port may add another to the list, so only positions last.
bool Server::exchange() {
  bool moved = false;
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (std::size_t index = 0; index < looked_at_.size(); ++index) {
    // A turn may take long, and the next port's timers must not start in the past.
    if (moved) fabric_.catch_up(Clock::now());
    moved = looked_at_[index]->exchange() || moved;
  }
  for (ServedPort* port : looked_at_) port->flush();
  return moved;
}

void Server::review_ports(bool may_keep_looking) {
  if (std::ranges::any_of(looked_at_, &ServedPort::is_broken)) close_broken_sessions();
  std::erase_if(looked_at_, [&](ServedPort* port) {
    return !(may_keep_looking && port->check_activity()) && port->try_to_rest();
  });
}

void Server::close_broken_sessions() {
  for (const auto& [number, session] : sessions_) {
    if (session->port() != nullptr && session->port()->is_broken()) dismissed_.push_back(number);
  }
  while (!dismissed_.empty()) close(dismissed_.back());
}

void Server::accept(FileDescriptor socket) {
  const unsigned number = ++last_session_;
  const ServedPort::Hooks hooks{[this](ServedPort& port) { looked_at_.push_back(&port); },
                                [this, number] { close(number); }};
  sessions_[number] = std::make_unique<Session>(services_, std::move(socket), hooks);
}

void Server::close(unsigned number) {
  std::erase(dismissed_, number);
  const auto found = sessions_.find(number);
  if (found == sessions_.end()) return;
  ServedPort* port = found->second->port();
  if (port != nullptr) {
    // A program may send its last reply and exit at once.
    port->drain();
    if (verbosity_ > 0 && tell_) tell_(fmt::format("client {} has left", number));
  }
  sessions_.erase(found);
  std::erase(looked_at_, port);
}

std::size_t Server::client_count() const {
  return std::ranges::count_if(sessions_,
                               [](const auto& entry) { return entry.second->port() != nullptr; });
}

void Server::add_commands() {
  control::Interpreter& interpreter = services_.interpreter;
  interpreter.add({"stats", "", "packets, retries, transfers, clients and drops, as JSON",
                   control::without_arguments(
                       [this] { return control::stats_json(fabric_, client_count()); })});
  interpreter.add({"Attached", "", "list the clients", control::without_arguments([this] {
                     std::string text;
                     for (const auto& [number, session] : sessions_) {
                       if (session->port() == nullptr) continue;
                       const hardware::Port& port = session->port()->endpoint().port();
                       const bool is_sm =
                           (port.info[PortInfo::capability_mask] & port_capability::is_sm) != 0;
                       text += fmt::format("client {}: pid {} at {}{}\n", number,
                                           session->process(), name_of(port), is_sm ? " SM" : "");
                     }
                     return text;
                   })});
  interpreter.add(
      {"X", "CLIENT", "disconnect a client", [this](Arguments& arguments) -> Result<Output> {
         const auto number = static_cast<unsigned>(arguments.number("the client", 1, UINT32_MAX));
         if (auto read = arguments.finish(); !read) return fail(read.error());
         if (!sessions_.contains(number)) return control::refuse("there is no client {}", number);
         dismissed_.push_back(number);
         return Output{};
       }});
  interpreter.add({"Verbose", "[LEVEL]", "from 1 on, report clients that leave",
                   [this](Arguments& arguments) -> Result<Output> {
                     const auto level =
                         arguments.at_end() ? verbosity_ : arguments.number("the level", 0, 9);
                     if (auto read = arguments.finish(); !read) return fail(read.error());
                     verbosity_ = static_cast<unsigned>(level);
                     return Output{fmt::format("verbose level is {}\n", verbosity_)};
                   }});
  interpreter.add({"Quit", "", "stop the fabric", control::without_arguments([this] {
                     stop();
                     return std::string();
                   })});
}

}  // namespace madloom
