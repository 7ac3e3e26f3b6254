#include "madloom/manager/records.hpp"

#include <algorithm>

#include "madloom/base/large_buffer.hpp"
#include "madloom/hardware/sma.hpp"
#include "madloom/wire/path_records.hpp"
#include "madloom/wire/subnet_records.hpp"

namespace madloom::manager {
namespace {

using Ports = std::vector<Port*>;

constexpr unsigned block_size = LinearForwardingTable::ports.count;

/// A search for one kind of record, which keeps those that match the query.
template <class Record>
class Selection {
 public:
  explicit Selection(Search& search) : search_(search), query_(Record::from(search.query)) {}

  template <class Owner, class T>
  std::optional<T> wanted(const Field<Owner, T>& field) const {
    if (!search_.selects(component_mask_of<Record>(field))) return std::nullopt;
    return query_[field];
  }

  /// As `wanted`, for a field that the caller matches by a rule of its own.
  template <class Owner, class T>
  std::optional<T> take(const Field<Owner, T>& field) {
    taken_ |= component_mask_of<Record>(field);
    return wanted(field);
  }

  /// The member that has the LID, as any of its LIDs. All members, if the query names none.
  Ports owners(const Field<Record, Lid>& field) {
    const auto lid = take(field);
    if (!lid) return {search_.subnet.members().begin(), search_.subnet.members().end()};
    Port* owner = search_.subnet.find(*lid);
    return owner == nullptr ? Ports{} : Ports{owner};
  }

  void offer(const Record& record) {
    if (!matcher_) {
      matcher_.emplace(schema_for<Record>, query_.bytes, search_.component_mask & ~taken_);
    }
    if (!search_.has_enough() && matcher_->matches(record.bytes)) search_.add(record.bytes);
  }

 private:
  Search& search_;
  Record query_;
  std::uint64_t taken_ = 0;
  std::optional<ComponentMatcher> matcher_;
};

MadStatus find_nodes(Search& search) {
  Selection<NodeRecord> selection(search);
  auto guid = selection.wanted(NodeInfo::port_guid);
  if (!guid) guid = selection.wanted(NodeInfo::node_guid);
  const bool is_by_guid = guid && !selection.wanted(NodeRecord::lid);
  for (const Port* port :
       is_by_guid ? search.subnet.find(*guid) : selection.owners(NodeRecord::lid)) {
    selection.offer(NodeRecord()
                        .set(NodeRecord::lid, port->lid())
                        .set(NodeRecord::node_info, hardware::node_info(*port))
                        .set(NodeRecord::node_description, port->node->identity->description));
  }
  return MadStatus::ok;
}

MadStatus find_ports(Search& search) {
  Selection<PortInfoRecord> selection(search);
  // The requester's Options say what it understands, and select nothing.
  selection.take(PortInfoRecord::options);
  // The modifier's top bit asks for ports that have these capabilities among others.
  const bool is_subset = search.modifier >> 31 != 0;
  const std::uint32_t needed =
      is_subset ? selection.take(PortInfo::capability_mask).value_or(0) : 0;
  const std::uint32_t needed2 =
      is_subset ? selection.take(PortInfo::capability_mask2).value_or(0) : 0;
  for (Port* member : selection.owners(PortInfoRecord::endport_lid)) {
    for (const Port& port : ports_of(*member)) {
      PortInfo info = hardware::port_info(port, *member);
      if ((needed & ~info[PortInfo::capability_mask]) != 0) continue;
      if ((needed2 & ~info[PortInfo::capability_mask2]) != 0) continue;
      selection.offer(PortInfoRecord()
                          .set(PortInfoRecord::endport_lid, member->lid())
                          .set(PortInfoRecord::port_num, port.number)
                          .set(PortInfoRecord::port_info, info.set(PortInfo::m_key, 0)));
    }
  }
  return MadStatus::ok;
}

MadStatus find_switches(Search& search) {
  Selection<SwitchInfoRecord> selection(search);
  for (const Port* member : selection.owners(SwitchInfoRecord::lid)) {
    if (!member->node->is_switch()) continue;
    selection.offer(SwitchInfoRecord()
                        .set(SwitchInfoRecord::lid, member->lid())
                        .set(SwitchInfoRecord::switch_info, member->node->switching->info));
  }
  return MadStatus::ok;
}

MadStatus find_links(Search& search) {
  Selection<LinkRecord> selection(search);
  const auto to_lid = selection.take(LinkRecord::to_lid);
  const bool is_backwards = to_lid && !selection.wanted(LinkRecord::from_lid);
  for (Port* member : selection.owners(is_backwards ? LinkRecord::to_lid : LinkRecord::from_lid)) {
    for (Port& port : ports_of(*member)) {
      if (!search.subnet.leads_inside(port)) continue;
      Port& from = is_backwards ? *port.peer : port;
      Port& to = *from.peer;
      if (to_lid && !to.end_port().has_lid(*to_lid)) continue;
      selection.offer(LinkRecord()
                          .set(LinkRecord::from_lid, from.end_port().lid())
                          .set(LinkRecord::from_port, from.number)
                          .set(LinkRecord::to_port, to.number)
                          .set(LinkRecord::to_lid, to.end_port().lid()));
    }
  }
  return MadStatus::ok;
}

LinearForwardingTable block_of(const hardware::SwitchState& state, unsigned block) {
  LinearForwardingTable table;
  for (unsigned index = 0; index < block_size; ++index) {
    table.set(LinearForwardingTable::ports, index, state.port_for(Lid{block * block_size + index}));
  }
  return table;
}

MadStatus find_forwarding_tables(Search& search) {
  using Record = LinearForwardingRecord;
  Selection<Record> selection(search);
  Ports switches = selection.owners(Record::lid);
  std::erase_if(switches, [](const Port* port) { return !port->node->is_switch(); });
  const auto only = selection.wanted(Record::block_num);
  const unsigned first = only.value_or(0);
  const unsigned end =
      std::min(raw(search.subnet.highest_lid()) / block_size, only.value_or(UINT16_MAX)) + 1;
  if (first >= end) return MadStatus::ok;
  if (!fits_in_table(switches.size() * (end - first), Record::size_bytes)) {
    return sa_status::no_resources;
  }
  for (const Port* member : switches) {
    for (unsigned block = first; block < end && !search.has_enough(); ++block) {
      selection.offer(Record()
                          .set(Record::lid, member->lid())
                          .set(Record::block_num, block)
                          .set(Record::table, block_of(*member->node->switching, block)));
    }
  }
  return MadStatus::ok;
}

MadStatus find_managers(Search& search) {
  Selection<SmInfoRecord>(search).offer(SmInfoRecord()
                                            .set(SmInfoRecord::lid, search.subnet.home().lid())
                                            .set(SmInfoRecord::sm_info, search.sm_info));
  return MadStatus::ok;
}

template <class Asked, class Given = Asked>
constexpr RecordKind kind(MadStatus (*find)(Search&)) {
  return {schema_for<Asked>, schema_for<Given>, find};
}

constexpr std::array kinds{kind<NodeRecord>(find_nodes),
                           kind<PortInfoRecord>(find_ports),
                           kind<SwitchInfoRecord>(find_switches),
                           kind<LinkRecord>(find_links),
                           kind<LinearForwardingRecord>(find_forwarding_tables),
                           kind<SmInfoRecord>(find_managers),
                           kind<PathRecord>(find_paths),
                           kind<MultiPathRecord, PathRecord>(find_multi_paths)};

}  // namespace

void Search::add(Bytes record) {
  const std::size_t needed = records.size() + record.size();
  if (needed <= max_table_bytes) reserve_towards(records, needed, max_table_bytes);
  records.insert(records.end(), record.begin(), record.end());
  ++count;
}

const RecordKind* record_kind(std::uint16_t attribute_id) {
  const auto* found = std::ranges::find(kinds, attribute_id,
                                        [](const RecordKind& known) { return known.asked.id; });
  return found == kinds.end() ? nullptr : found;
}

}  // namespace madloom::manager
