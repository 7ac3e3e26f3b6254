#include "madloom/survey/events.hpp"

#include <algorithm>

namespace madloom {
namespace {

struct Meaning {
  unsigned trap;
  std::string_view kind;
  std::string_view message;
};

constexpr Meaning meanings[] = {
    {64, "port-up", "is in service"},
    {65, "port-down", "is out of service"},
    {66, "group-created", "a multicast group was created"},
    {67, "group-deleted", "a multicast group was deleted"},
    {128, "link-change", "a link of this switch changed state"},
    {129, "link-integrity", "has too many link errors"},
    {130, "buffer-overrun", "has too many buffer overruns"},
    {131, "flow-control", "its flow control watchdog expired"},
    {144, "local-change", "its capabilities or description changed"},
    {145, "image-change", "its system image GUID changed"},
    {256, "bad-m-key", "refused an SMP with a wrong M_Key"},
    {257, "bad-p-key", "refused a packet with a wrong P_Key"},
    {258, "bad-q-key", "refused a packet with a wrong Q_Key"},
    {259, "bad-p-key", "a port of this switch refused a packet with a wrong P_Key"},
};

const Meaning* find_meaning(const Notice& notice) {
  const auto* const found =
      std::ranges::find(meanings, raw(notice[Notice::trap_number]), &Meaning::trap);
  return notice[Notice::is_generic] && found != std::end(meanings) ? found : nullptr;
}

/// The port or group, in the SM's notices that name one.
std::optional<Gid> gid_in(const Notice& notice) {
  if (find_meaning(notice) == nullptr || notice[Notice::trap_number] > TrapNumber::group_deleted) {
    return std::nullopt;
  }
  return View<ServiceTrapDetails>(notice[Notice::data_details])[ServiceTrapDetails::gid];
}

template <class Key>
std::optional<Site> look_up(const std::map<Key, Site>& sites, Key key) {
  const auto found = sites.find(key);
  return found == sites.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Task<Result<void>> EventNamer::load() { return learn({}); }

Task<Result<void>> EventNamer::learn(Query<NodeRecord> query) {
  const auto records = co_await sa_.table(query);
  if (!records) co_return fail(records.error());
  for (const NodeRecord& record : *records) {
    const bool is_switch = record[NodeInfo::node_type] == NodeType::switch_node;
    Site site{record[NodeInfo::node_guid], std::string(record[NodeRecord::node_description]),
              is_switch ? 0 : record[NodeInfo::local_port_num]};
    if (const auto name = names_.names.find(site.guid); name != names_.names.end()) {
      site.description = name->second;
    }
    by_port_guid_[record[NodeInfo::port_guid]] = by_lid_[record[NodeRecord::lid]] = site;
  }
  co_return Result<void>();
}

Task<> EventNamer::learn_about(Notice notice) {
  const TrapNumber trap = notice[Notice::trap_number];
  const Lid lid = notice[Notice::issuer_lid];
  Query<NodeRecord> query;
  if (const auto gid = gid_in(notice)) {
    if (trap == TrapNumber::port_in_service) query.where(NodeInfo::port_guid, gid->guid());
  } else if (trap == TrapNumber::local_change || !by_lid_.contains(lid)) {
    query.where(NodeRecord::lid, lid);
  }
  // A name is a help, so a look-up that fails leaves only the address.
  if (query.component_mask != 0) static_cast<void>(co_await learn(query));
}

FabricEvent EventNamer::explain(const Notice& notice) const {
  const TrapNumber trap = notice[Notice::trap_number];
  FabricEvent event{notice, "other"};
  if (const Meaning* meaning = find_meaning(notice)) {
    event.kind = meaning->kind;
    event.message = meaning->message;
  } else {
    event.message = notice[Notice::is_generic] ? fmt::format("trap {}", raw(trap))
                                               : "a notice of its vendor's own";
  }
  if (const auto gid = gid_in(notice)) {
    if (trap <= TrapNumber::port_out_of_service) event.site = look_up(by_port_guid_, gid->guid());
    event.message += fmt::format(" (GID {})", to_string(*gid));
  } else {
    const Lid lid = notice[Notice::issuer_lid];
    event.site = look_up(by_lid_, lid);
    event.message += fmt::format(" (LID {})", raw(lid));
  }
  return event;
}

}  // namespace madloom
