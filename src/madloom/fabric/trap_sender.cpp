#include "madloom/fabric/trap_sender.hpp"

#include "madloom/wire/smp.hpp"

namespace madloom {

void TrapSender::add(const hardware::Network::RaisedTrap& raised, TimePoint now) {
  const auto [entry, is_new] =
      index_.try_emplace({raised.issuer, raised.notice[Notice::trap_number]});
  if (is_new) entry->second = traps_.acquire();
  traps_[entry->second] = {raised, ++last_tid_};
  timers_.set(entry->second, now);
}

void TrapSender::repress(hardware::Port& issuer, const hardware::Packet& repress) {
  for (auto entry = index_.lower_bound({&issuer, TrapNumber{}});
       entry != index_.end() && entry->first.first == &issuer; ++entry) {
    if (traps_[entry->second].tid != repress.header()[MadHeader::tid]) continue;
    timers_.clear(entry->second);
    traps_.release(entry->second);
    index_.erase(entry);
    return;
  }
}

hardware::Port* TrapSender::poll(TimePoint now, hardware::Packet& packet) {
  const auto slot = timers_.pop_expired(now);
  if (!slot) return nullptr;
  timers_.set(*slot, now + repeat_interval);

  const Trap& trap = traps_[*slot];
  const PortInfo& info = trap.raised.issuer->info;
  packet = {.slid = info[PortInfo::lid],
            .dlid = info[PortInfo::master_sm_lid],
            .sl = static_cast<std::uint8_t>(info[PortInfo::master_sm_sl]),
            .mad = std::move(packet.mad)};
  packet.mad.assign(ib_mad_bytes, 0);
  Editor<MadHeader>(packet.mad)
      .set(MadHeader::base_version, BaseVersion::infiniband)
      .set(MadHeader::mgmt_class, MgmtClass::subnet_lid_routed)
      .set(MadHeader::class_version, 1)
      .set(MadHeader::method, Method::trap)
      .set(MadHeader::tid, trap.tid)
      .set(MadHeader::attribute_id, Notice::id);
  Editor<Smp>(packet.mad)
      .set(Smp::m_key, info[PortInfo::m_key])
      .set(Smp::payload, Bytes(trap.raised.notice.bytes).first(Smp::payload.range.bytes_touched()));
  return trap.raised.issuer;
}

}  // namespace madloom
