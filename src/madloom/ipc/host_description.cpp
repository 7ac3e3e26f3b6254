#include "madloom/ipc/host_description.hpp"

namespace madloom::ipc {
namespace {

/// Followed by its ports.
struct AdapterRecord : Layout<AdapterRecord, 104> {
  static constexpr F<std::string_view> name{"Name", bits(0, 256)};
  static constexpr F<std::string_view> model{"Model", bits(256, 192)};
  static constexpr F<std::string_view> firmware{"Firmware", bits(448, 192)};
  static constexpr F<Guid> guid{"GUID", bits(640, 64)};
  static constexpr F<Guid> system_image_guid{"SystemImageGUID", bits(704, 64)};
  static constexpr F<NodeType> type{"Type", bits(768, 8)};
  static constexpr F<> port_count{"PortCount", bits(776, 8)};
  static constexpr auto fields = field_list(name, model, firmware, guid, system_image_guid, type,
                                            port_count, reserved(784, 48));
};
static_assert(fields_tile<AdapterRecord>());

struct PortRecord : Layout<PortRecord, 168> {
  static constexpr F<> number{"Number", bits(0, 8)};
  static constexpr F<LinkLayer> link_layer{"LinkLayer", bits(8, 8)};
  static constexpr F<PortState> state{"State", bits(16, 4)};
  static constexpr F<PhysicalState> physical_state{"PhysicalState", bits(20, 4)};
  static constexpr F<> lmc{"LMC", bits(24, 4)};
  static constexpr F<> sm_sl{"SMSL", bits(28, 4)};
  static constexpr F<> megabits_per_second{"Megabits", bits(32, 32)};
  static constexpr F<Lid> lid{"LID", bits(64, 32)};
  static constexpr F<Lid> sm_lid{"SMLID", bits(96, 32)};
  static constexpr F<> capability_mask{"CapabilityMask", bits(128, 32)};
  static constexpr F<> pkey_count{"PKeyCount", bits(160, 32)};
  static constexpr F<Gid> gid{"GID", bits(192, 128)};
  static constexpr Array<PKey> pkeys{"PKeys", bits(320, 16), 64};
  static constexpr auto fields =
      field_list(number, link_layer, state, physical_state, lmc, sm_sl, megabits_per_second, lid,
                 sm_lid, capability_mask, pkey_count, gid, pkeys);
};
static_assert(fields_tile<PortRecord>());

using A = AdapterRecord;
using P = PortRecord;

P record_of(const PortStatus& port) {
  P record;
  record.set(P::number, port.number)
      .set(P::link_layer, port.link_layer)
      .set(P::state, port.state)
      .set(P::physical_state, port.physical_state)
      .set(P::lmc, port.lmc)
      .set(P::sm_sl, port.sm_sl)
      .set(P::megabits_per_second, static_cast<std::uint32_t>(port.gigabits_per_second * 1000))
      .set(P::lid, port.lid)
      .set(P::sm_lid, port.sm_lid)
      .set(P::capability_mask, port.capability_mask)
      .set(P::pkey_count, static_cast<std::uint32_t>(port.pkeys.size()))
      .set(P::gid, port.gid);
  for (unsigned index = 0; index < port.pkeys.size(); ++index) {
    record.set(P::pkeys, index, port.pkeys[index]);
  }
  return record;
}

PortStatus port_of(const P& record, const std::string& adapter_name) {
  PortStatus port{.adapter_name = adapter_name,
                  .number = record[P::number],
                  .link_layer = record[P::link_layer],
                  .state = record[P::state],
                  .physical_state = record[P::physical_state],
                  .gigabits_per_second = record[P::megabits_per_second] / 1000.0,
                  .lid = record[P::lid],
                  .lmc = record[P::lmc],
                  .sm_lid = record[P::sm_lid],
                  .sm_sl = record[P::sm_sl],
                  .capability_mask = record[P::capability_mask],
                  .gid = record[P::gid]};
  for (unsigned index = 0; index < std::min(record[P::pkey_count], P::pkeys.count); ++index) {
    port.pkeys.push_back(record.at(P::pkeys, index));
  }
  return port;
}

template <class Record>
void append(std::string& body, const Record& record) {
  body.append(record.bytes.begin(), record.bytes.end());
}

template <class Record>
bool take(std::string_view& body, Record& record) {
  if (body.size() < Record::size_bytes) return false;
  std::copy_n(body.begin(), Record::size_bytes, record.bytes.begin());
  body.remove_prefix(Record::size_bytes);
  return true;
}

}  // namespace

int merit(const PortStatus& port) {
  if (port.state == PortState::active) return 3;
  if (port.physical_state == PhysicalState::link_up) return 2;
  return port.physical_state == PhysicalState::disabled ? 0 : 1;
}

std::string encode_adapters(const std::vector<Adapter>& adapters) {
  std::string body;
  for (const Adapter& adapter : adapters) {
    append(body, A{}.set(A::name, adapter.name)
                     .set(A::model, adapter.model)
                     .set(A::firmware, adapter.firmware_version)
                     .set(A::guid, adapter.guid)
                     .set(A::system_image_guid, adapter.system_image_guid)
                     .set(A::type, adapter.type)
                     .set(A::port_count, static_cast<unsigned>(adapter.ports.size())));
    for (const PortStatus& port : adapter.ports) append(body, record_of(port));
  }
  return body;
}

Result<std::vector<Adapter>> decode_adapters(std::string_view body) {
  std::vector<Adapter> adapters;
  bool is_whole = true;
  for (A record; take(body, record);) {
    Adapter adapter{.name = std::string(record[A::name]),
                    .type = record[A::type],
                    .guid = record[A::guid],
                    .system_image_guid = record[A::system_image_guid],
                    .model = std::string(record[A::model]),
                    .firmware_version = std::string(record[A::firmware])};
    for (P port; adapter.ports.size() < record[A::port_count] && take(body, port);) {
      adapter.ports.push_back(port_of(port, adapter.name));
    }
    is_whole = is_whole && !adapter.ports.empty() && adapter.ports.size() == record[A::port_count];
    adapters.push_back(std::move(adapter));
  }
  if (is_whole && body.empty() && !adapters.empty()) return adapters;
  return fail(std::errc::protocol_error, "the fabric's description of the host is malformed");
}

}  // namespace madloom::ipc
