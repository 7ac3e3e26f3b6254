#include "madloom/hardware/service_agents.hpp"
#include "madloom/wire/mellanox.hpp"

namespace madloom::hardware {

std::optional<MadStatus> serve_mellanox(Request& request) {
  switch (request.attribute()) {
    case MlnxGeneralInfo::id: {
      MlnxGeneralInfo info;
      info.set(MlnxGeneralInfo::device_id, request.node().identity->device_id)
          .set(MlnxGeneralInfo::psid, "madloom");
      return request.answer_read_only(info);
    }
    case MlnxCounterGroupInfo::id:
      // The counters by SL are always on, so there is no group to choose.
      return request.answer_read_only(MlnxCounterGroupInfo{});
    default:
      return serve_common_attribute(request);
  }
}

}  // namespace madloom::hardware
