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

/// The port that a notice is about. Zero if it is about a group, or gives only a LID.
Guid subject_of(const Notice& notice) {
  const auto gid = gid_in(notice);
  if (!gid) return notice[Notice::issuer_gid].guid();
  return notice[Notice::trap_number] <= TrapNumber::port_out_of_service ? gid->guid() : Guid{};
}

}  // namespace

Task<Result<void>> EventNamer::load() {
  const auto learnt = co_await learn({});
  co_return learnt ? Result<void>() : fail(learnt.error());
}

Task<Result<std::optional<Site>>> EventNamer::learn(Query<NodeRecord> query) {
  const auto records = co_await sa_.table(query);
  if (!records) co_return fail(records.error());
  std::optional<Site> last;
  for (const NodeRecord& record : *records) {
    const bool is_switch = record[NodeInfo::node_type] == NodeType::switch_node;
    Site site{record[NodeInfo::node_guid], std::string(record[NodeRecord::node_description]),
              is_switch ? 0 : record[NodeInfo::local_port_num]};
    if (const auto name = names_.names.find(site.guid); name != names_.names.end()) {
      site.description = name->second;
    }
    last = by_port_guid_[record[NodeInfo::port_guid]] = site;
  }
  co_return last;
}

Task<FabricEvent> EventNamer::look_into(Notice notice) {
  const TrapNumber trap = notice[Notice::trap_number];
  const Guid subject = subject_of(notice);
  Query<NodeRecord> query;
  if (subject == Guid{}) {
    if (!gid_in(notice)) query.where(NodeRecord::lid, notice[Notice::issuer_lid]);
  } else if (trap == TrapNumber::port_in_service || trap == TrapNumber::local_change ||
             (trap != TrapNumber::port_out_of_service && !by_port_guid_.contains(subject))) {
    query.where(NodeInfo::port_guid, subject);
  }
  FabricEvent event = explain(notice);
  if (query.component_mask == 0) co_return event;
  // A name is a help, so a look-up that fails leaves what was known.
  if (const auto site = co_await learn(query); site && *site) event.site = *site;
  co_return event;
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
  const auto gid = gid_in(notice);
  event.message += gid ? fmt::format(" (GID {})", to_string(*gid))
                       : fmt::format(" (LID {})", raw(notice[Notice::issuer_lid]));
  const Guid subject = subject_of(notice);
  if (subject != Guid{} && by_port_guid_.contains(subject)) event.site = by_port_guid_.at(subject);
  return event;
}

}  // namespace madloom
