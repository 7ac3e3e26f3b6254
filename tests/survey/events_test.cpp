#include "madloom/survey/events.hpp"

#include "survey/rig.hpp"

namespace madloom {
namespace {

TEST(EventNamer, NamesThePresentHolderOfALidIfANoticeHasNoGid) {
  Rig rig(two_switches());
  EventNamer namer(rig.client.sa, {});
  must(rig.client.run(namer.load()));
  const Notice notice = Notice()
                            .set(Notice::is_generic, true)
                            .set(Notice::trap_number, TrapNumber::link_state_changed)
                            .set(Notice::issuer_lid, Lid{3});
  EXPECT_EQ(rig.timed(namer.look_into(notice)).site.value().description, "S2");
  rig.control("Baselid S2 50");
  EXPECT_FALSE(rig.timed(namer.look_into(notice)).site);
  rig.control("Baselid S1 3");
  EXPECT_EQ(rig.timed(namer.look_into(notice)).site.value().description, "S1");
}

}  // namespace
}  // namespace madloom
