// simulate FIRST_SEED SEEDS: engines with many agents, on a network that loses, repeats, delays and
// reorders, while requests are cancelled and agents come and go. Each seed is 1,000 transactions.

#include <algorithm>
#include <cstdio>
#include <deque>
#include <map>
#include <random>
#include <stdexcept>

#include "madloom/base/text.hpp"
#include "madloom/engine/engine.hpp"

namespace madloom {
namespace {

using namespace std::chrono_literals;

constexpr unsigned transactions_per_seed = 1000;
constexpr unsigned host_count = 4;
constexpr unsigned agents_per_host = 6;
constexpr std::size_t header_bytes = VendorHeader::size_bytes;

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

/// A message follows from its header, so whoever gets it can tell what was sent.
Buffer message_for(const MadHeader& header) {
  const std::uint32_t size = header[MadHeader::attribute_modifier];
  const bool is_segmented = header[MadHeader::attribute_id] != 0;
  Buffer message(is_segmented ? header_bytes + size
                              : max_mad_bytes(header[MadHeader::base_version]));
  header.copy_to(message);
  Editor<VendorHeader>(message).set(VendorHeader::oui, 1);
  Editor<RmppHeader>(message).set(RmppHeader::active, is_segmented);
  std::minstd_rand bytes(header[MadHeader::tid_low] * 2 + raw(header[MadHeader::method]) / 128 +
                         size);
  std::generate(message.begin() + header_bytes, message.end(), [&] { return bytes() >> 8; });
  return message;
}

class Simulation {
 public:
  explicit Simulation(std::uint64_t seed) : random_(seed), loss_(below(20)), repeats_(below(20)) {
    for (unsigned number = 0; number < host_count; ++number) {
      Host& host = hosts_.emplace_back(number);
      for (unsigned slot = 0; slot < agents_per_host; ++slot) replace_agent(host, slot);
    }
  }

  /// Gives the number of requests that were answered.
  unsigned run() {
    for (unsigned started = 0; started < transactions_per_seed; ++started) {
      Host& host = hosts_[below(host_count)];
      ask(host, started);
      if (below(20) == 0) cancel_one(host);
      if (below(60) == 0) replace_agent(host, below(agents_per_host));
      advance_to(now_ + below(20'000) * 1us);
    }
    advance_to(now_ + 24h);
    for (const Host& host : hosts_) {
      require(host.unfinished.empty() && host.engine.send_count() == 0, "every send ends");
      require(host.engine.transfer_count() == 0, "no transfer is left");
      require(host.engine.next_deadline() == never, "no timer is left");
    }
    require(answered_ > transactions_per_seed / 10, "a fair share is answered");
    return answered_;
  }

 private:
  struct Pending {
    bool is_request = false;
    std::uint32_t tid_low = 0;
    unsigned responses = 0;
  };

  struct Host {
    explicit Host(unsigned position) : lid{position + 1} {}

    Lid lid;
    Engine engine{{.port_version = BaseVersion::omni_path}};
    std::array<AgentNumber, agents_per_host> agents{};
    std::map<std::pair<Slot, std::uint32_t>, Pending> unfinished;
  };

  struct InFlight {
    Lid from, to;
    Buffer bytes;
  };

  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  static MgmtClass class_of(unsigned slot) { return static_cast<MgmtClass>(0x30 + slot); }

  void replace_agent(Host& host, unsigned slot) {
    if (host.agents[slot] != AgentNumber{})
      require(host.engine.unregister_agent(host.agents[slot]).has_value(), "an agent can leave");
    host.agents[slot] =
        host.engine.register_agent({class_of(slot), 1, RmppMode::stack, 1, {Method::set}}).value();
  }

  void choose_size(MadHeader& header, unsigned draw) {
    constexpr std::array<unsigned, 8> limits{1, 1, 1, 1, 300, 3000, 3000, 60'000};
    header.set(MadHeader::attribute_id, draw % 8 >= 3)
        .set(MadHeader::attribute_modifier, draw / 8 % limits[draw % 8]);
  }

  void send(Host& host, AgentNumber agent, const Address& to, const MadHeader& header,
            const SendOptions& options) {
    const auto id = host.engine.send(agent, to, message_for(header), options, now_);
    const bool is_request = header[MadHeader::method] == Method::set;
    // A request that came twice finds its first response still on its way.
    require(id || !is_request, "a request is accepted");
    if (id) host.unfinished[{id->slot, id->generation}] = {is_request, header[MadHeader::tid_low]};
  }

  void ask(Host& host, unsigned tid_low) {
    MadHeader header;
    header
        .set(MadHeader::base_version,
             below(4) == 0 ? BaseVersion::omni_path : BaseVersion::infiniband)
        .set(MadHeader::mgmt_class, class_of(below(agents_per_host)))
        .set(MadHeader::class_version, 1)
        .set(MadHeader::method, Method::set)
        .set(MadHeader::tid_low, tid_low);
    choose_size(header, below(1'000'000));
    const Address to{.lid = Lid{below(host_count) + 1}};
    const AgentNumber agent = host.agents[below(agents_per_host)];
    send(host, agent, to, header,
         {(20 + below(500)) * 1ms, below(4), static_cast<Backoff>(below(2))});
  }

  void cancel_one(Host& host) {
    if (host.unfinished.empty()) return;
    const auto key =
        std::next(host.unfinished.begin(), below(static_cast<unsigned>(host.unfinished.size())))
            ->first;
    // It may have ended, with its event still unread.
    (void)host.engine.cancel({key.first, key.second});
  }

  void handle_message(Host& host, const Event& event) {
    MadHeader header = MadHeader::from(event.bytes);
    const Buffer expected = message_for(header);
    require(std::ranges::equal(event.bytes.subspan(header_bytes),
                               Bytes(expected).subspan(header_bytes)),
            "a message is what was sent");
    if (header[MadHeader::method] == Method::set) {
      choose_size(header.set(MadHeader::method, Method::get_response),
                  header[MadHeader::tid_low] * 7919);
      return send(host, event.agent, event.peer, header, {0ms, 2});
    }
    const auto request = host.unfinished.find({event.send.slot, event.send.generation});
    require(request != host.unfinished.end(), "a response comes before its request ends");
    require(request->second.tid_low == header[MadHeader::tid_low], "a response is its request's");
    ++request->second.responses;
  }

  void handle_completion(Host& host, const Event& event) {
    const auto ended = host.unfinished.extract({event.send.slot, event.send.generation});
    require(!ended.empty(), "a send ends only once");
    const bool is_answered = ended.mapped().is_request && event.outcome == Outcome::success;
    require(ended.mapped().responses == (is_answered ? 1 : 0),
            "a request succeeds with one response");
    answered_ += is_answered ? 1 : 0;
  }

  void serve(Host& host) {
    while (const auto event = host.engine.poll_event()) {
      event->kind == Event::Kind::message ? handle_message(host, *event)
                                          : handle_completion(host, *event);
    }
    while (const auto transmit = host.engine.poll_transmit()) {
      const unsigned copies = (below(100) < loss_ ? 0 : 1) + (below(100) < repeats_ ? 1 : 0);
      for (unsigned copy = 0; copy < copies; ++copy) {
        const Duration delay =
            below(500) == 0 ? below(15'000) * 1ms : (below(10) == 0 ? below(3000) : 10) * 1us;
        network_.emplace(now_ + delay, InFlight{host.lid,
                                                transmit->peer.lid,
                                                {transmit->bytes.begin(), transmit->bytes.end()}});
      }
      host.engine.handle_transmit_done(transmit->send, now_);
    }
    while (const auto event = host.engine.poll_event()) handle_completion(host, *event);
  }

  void advance_to(TimePoint end) {
    while (true) {
      for (Host& host : hosts_) serve(host);
      TimePoint next = network_.empty() ? never : network_.begin()->first;
      for (const Host& host : hosts_) next = std::min(next, host.engine.next_deadline());
      now_ = std::min(next, end);
      if (next > end) return;
      for (Host& host : hosts_) host.engine.handle_timeout(now_);
      if (network_.empty() || network_.begin()->first > now_) continue;
      const InFlight packet = std::move(network_.extract(network_.begin()).mapped());
      hosts_[raw(packet.to) - 1].engine.handle_packet({{.lid = packet.from}, 1, packet.bytes},
                                                      now_);
    }
  }

  std::mt19937_64 random_;
  unsigned loss_;  // Both in percent.
  unsigned repeats_;
  std::deque<Host> hosts_;
  std::multimap<TimePoint, InFlight> network_;
  TimePoint now_;
  unsigned answered_ = 0;
};

}  // namespace
}  // namespace madloom

int main(int argc, char** argv) {
  const auto first = argc == 3 ? madloom::parse_number(argv[1]) : std::nullopt;
  const auto seeds = argc == 3 ? madloom::parse_number(argv[2]) : std::nullopt;
  if (!first || !seeds) {
    fmt::print(stderr, "usage: simulate FIRST_SEED SEEDS\n");
    return 2;
  }
  std::uint64_t answered = 0;
  for (std::uint64_t seed = *first; seed - *first < *seeds; ++seed) {
    try {
      answered += madloom::Simulation(seed).run();
    } catch (const std::exception& error) {
      fmt::print(stderr, "broken rule: {}\nreplay it with: simulate {} 1\n", error.what(), seed);
      return 1;
    }
  }
  fmt::print("{} transactions, {} answered, no rule broken\n",
             *seeds * madloom::transactions_per_seed, answered);
  return 0;
}
