#include "madloom/manager/builtin_sm.hpp"

#include "madloom/manager/administrator.hpp"
#include "madloom/manager/router.hpp"
#include "madloom/wire/smp.hpp"

namespace madloom {
namespace {

using control::Arguments;
using control::Output;
using hardware::Port;

constexpr unsigned class_manager = 4;  // A notice's ProducerType.

std::uint64_t lids_wanted(hardware::Network& network) {
  std::uint64_t count = 0;
  for (const Port& port : network.ports()) {
    const bool needs_lids = port.is_end_port() && (port.number == 0 || port.peer != nullptr);
    if (needs_lids) count += 1U << port.info[PortInfo::lmc];
  }
  return count;
}

}  // namespace

class BuiltinSm::Master final : private Resident {
 public:
  Master(Fabric& fabric, Port& home)
      : fabric_(fabric),
        subnet_(fabric.network(), home),
        router_(subnet_),
        port_(fabric, home.ref()),
        sa_(fabric, subnet_, [this] { return sm_info(); }) {}
  Master(const Master&) = delete;
  Master& operator=(const Master&) = delete;

  ~Master() override {
    if (!is_started_) return;
    fabric_.network().set_is_sm(subnet_.home(), false);
    // That raised a trap, which would be repeated until some SM repressed it.
    swept_at_ = fabric_.network().change_count();
    fabric_.run();
    fabric_.remove_resident(*this);
  }

  Result<void> start() {
    for (const MgmtClass mgmt_class : {MgmtClass::subnet_lid_routed, MgmtClass::subnet_directed}) {
      const auto agent = port_.register_agent(
          {.mgmt_class = mgmt_class, .methods = {Method::get, Method::set, Method::trap}});
      if (!agent) return fail(agent.error());
    }
    if (auto serving = sa_.serve_at(subnet_.home()); !serving) return serving;
    fabric_.network().set_is_sm(subnet_.home(), true);
    sweep();
    fabric_.add_resident(*this);
    is_started_ = true;
    return {};
  }

  const manager::Subnet& subnet() const { return subnet_; }

  Result<Output> make_busy(Arguments& arguments) {
    const double share = arguments.percentage();
    if (auto read = arguments.finish(); !read) return fail(read.error());
    sa_.set_busy(share);
    return Output{};
  }

  Result<Output> redirect(Arguments& arguments) {
    Port* port = arguments.at_end() ? &subnet_.home() : arguments.end_port();
    if (auto read = arguments.finish(); !read) return fail(read.error());
    if (!subnet_.contains(*port)) return control::refuse("{} is not in the subnet", name_of(*port));
    if (auto serving = sa_.serve_at(*port); !serving) return fail(serving.error());
    return Output{};
  }

 private:
  bool is_stale() const { return swept_at_ != fabric_.network().change_count(); }

  TimePoint next_deadline() const override {
    return is_stale() || port_.has_unread() ? TimePoint::min() : never;
  }

  void step(TimePoint /*now*/) override {
    while (port_.has_unread()) answer(*port_.receive().or_throw());
    if (is_stale()) sweep();
  }

  // Or the trap about a pulled cable could be routed into that cable.
  void before_traps() override {
    if (is_stale()) sweep();
  }

  void sweep() {
    swept_at_ = fabric_.network().change_count();
    ++activity_;
    const auto changes = subnet_.sweep();
    router_.update();
    for (const manager::Subnet::Change& change : changes) {
      sa_.publish(Notice()
                      .set(Notice::is_generic, true)
                      .set(Notice::type, NoticeType::subnet)
                      .set(Notice::producer_type, class_manager)
                      .set(Notice::trap_number, change.is_in_service
                                                    ? TrapNumber::port_in_service
                                                    : TrapNumber::port_out_of_service)
                      .set(Notice::issuer_lid, subnet_.home().lid())
                      .set(Notice::data_details,
                           ServiceTrapDetails().set(ServiceTrapDetails::gid, change.gid).bytes)
                      .set(Notice::issuer_gid, manager::gid_of(subnet_.home())));
    }
  }

  void answer(const Received& received) {
    if (received.outcome != Outcome::success || received.bytes.size() < Smp::size_bytes) return;
    auto smp = Smp::from(received.bytes);
    Editor<MadHeader> header(smp.bytes);
    const Method method = header[MadHeader::method];
    const std::uint16_t attribute_id = header[MadHeader::attribute_id];
    if (method == Method::trap) {
      if (attribute_id == Notice::id) pass_on(smp[Smp::payload], received.address.lid);
      header.set(MadHeader::method, Method::trap_repress);
    } else if (method == Method::get && attribute_id == SmInfo::id) {
      smp.set(Smp::payload, sm_info().bytes);
      turn_into_response(smp.bytes, MadStatus::ok);
    } else {
      turn_into_response(smp.bytes, MadStatus::unsupported_attribute);
    }
    // A reply that cannot leave is one more lost packet, and its request will come again.
    static_cast<void>(port_.send(received.agent, received.address, smp.bytes, {}));
  }

  void pass_on(Bytes trap, Lid sender) {
    const Port* issuer = subnet_.find(sender);
    if (issuer == nullptr) return;
    Notice notice;
    std::ranges::copy(trap, notice.bytes.begin());
    sa_.publish(notice.set(Notice::issuer_gid, manager::gid_of(*issuer)));
  }

  // A standby takes a master whose ActCount stands still for dead.
  SmInfo sm_info() {
    return SmInfo()
        .set(SmInfo::guid, subnet_.home().guid())
        .set(SmInfo::act_count, ++activity_)
        .set(SmInfo::sm_state, SmState::master);
  }

  Fabric& fabric_;
  manager::Subnet subnet_;
  manager::Router router_;
  LocalPort port_;  // For QP0.
  std::uint64_t swept_at_ = 0;
  std::uint32_t activity_ = 0;
  bool is_started_ = false;
  manager::Administrator sa_;
};

Result<std::unique_ptr<BuiltinSm>> BuiltinSm::start(control::Interpreter& interpreter,
                                                    PortRef home) {
  Fabric& fabric = interpreter.fabric();
  if (auto fits = check_lid_count(lids_wanted(fabric.network())); !fits) return fail(fits.error());
  auto master = std::make_unique<Master>(fabric, fabric.network()[home].end_port());
  if (auto started = master->start(); !started) return fail(started.error());
  return std::unique_ptr<BuiltinSm>(new BuiltinSm(interpreter, std::move(master)));
}

BuiltinSm::BuiltinSm(control::Interpreter& interpreter, std::unique_ptr<Master> master)
    : interpreter_(interpreter), master_(std::move(master)) {
  add_commands(interpreter_, master_.get());
}

BuiltinSm::~BuiltinSm() { add_refusing_commands(interpreter_); }

std::vector<std::string> BuiltinSm::warnings() const { return master_->subnet().warnings(); }

void BuiltinSm::add_refusing_commands(control::Interpreter& interpreter) {
  add_commands(interpreter, nullptr);
}

void BuiltinSm::add_commands(control::Interpreter& interpreter, Master* master) {
  const auto on_master = [master](Result<Output> (Master::*command)(Arguments&)) {
    return [master, command](Arguments& arguments) -> Result<Output> {
      if (master == nullptr) return control::refuse("the built-in subnet manager is not running");
      return (master->*command)(arguments);
    };
  };
  interpreter.add({"sa busy", "PERCENT", "the built-in SA answers so many requests with BUSY",
                   on_master(&Master::make_busy)});
  interpreter.add({"sa redirect", "[NODE]", "move the built-in SA there, or back to its SM",
                   on_master(&Master::redirect)});
}

}  // namespace madloom
