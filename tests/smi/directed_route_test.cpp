#include "madloom/smi/directed_route.hpp"

#include <gtest/gtest.h>

namespace madloom::smi {
namespace {

constexpr Station adapter(std::uint8_t port) { return {false, 2, port}; }
constexpr Station switch_at(std::uint8_t port) { return {true, 36, port}; }

constexpr Verdict discard{Action::discard};
constexpr Verdict local{Action::local};
constexpr Verdict as_addressed{Action::as_addressed};
constexpr Verdict out_of(std::uint8_t port) { return {Action::transmit, port}; }
constexpr Verdict by_lid_to(Lid lid) { return {Action::lid_route, 0, lid}; }

/// Every rule is tried in both layouts, at the offsets that their specifications give.
struct Offsets {
  const char* name;
  std::uint8_t version;
  std::size_t size, dr_slid, lid_bytes, initial_path, return_path;
};

class DirectedRoute : public testing::TestWithParam<Offsets> {
 protected:
  void start(std::initializer_list<std::uint8_t> path) {
    smp.assign(GetParam().size, 0);
    smp[0] = smp[2] = GetParam().version;
    smp[1] = 0x81;
    smp[7] = static_cast<std::uint8_t>(path.size());
    std::fill_n(&smp[GetParam().dr_slid], 2 * GetParam().lid_bytes, 0xFF);
    std::ranges::copy(path, &smp[GetParam().initial_path + 1]);
  }

  void set_lid(std::size_t position, Lid lid) {
    const auto size = static_cast<unsigned>(8 * GetParam().lid_bytes);
    store_bits(&smp[GetParam().dr_slid + position * GetParam().lid_bytes], bits(0, size), raw(lid));
  }
  void set_dr_slid(Lid lid) { set_lid(0, lid); }
  void set_dr_dlid(Lid lid) { set_lid(1, lid); }
  void turn_round() { smp[4] |= 0x80; }
  std::uint8_t& pointer() { return smp[6]; }
  std::uint8_t& return_path(std::size_t hop) { return smp[GetParam().return_path + hop]; }

  Verdict send(Station station) { return on_send(smp, station); }
  Verdict receive(Station station) { return on_receive(smp, station); }

  Buffer smp;
};

INSTANTIATE_TEST_SUITE_P(Layouts, DirectedRoute,
                         testing::Values(Offsets{"InfiniBand", 1, 256, 32, 2, 128, 192},
                                         Offsets{"OmniPath", 0x80, 176, 32, 4, 40, 104}),
                         [](const auto& layout) { return layout.param.name; });

TEST_P(DirectedRoute, GoesOutByTheInitialPathAndBackByThePortsOfArrival) {
  start({1, 7, 9});
  EXPECT_EQ(send(adapter(1)), out_of(1));
  EXPECT_EQ(receive(switch_at(3)), out_of(7));
  EXPECT_EQ(receive(switch_at(20)), out_of(9));
  EXPECT_EQ(receive(adapter(2)), local);
  EXPECT_EQ(pointer(), 4);
  EXPECT_EQ((std::array{return_path(1), return_path(2), return_path(3)}),
            (std::array<std::uint8_t, 3>{3, 20, 2}));

  turn_round();
  EXPECT_EQ(send(adapter(2)), out_of(2));
  EXPECT_EQ(receive(switch_at(9)), out_of(20));
  EXPECT_EQ(receive(switch_at(7)), out_of(3));
  EXPECT_EQ(receive(adapter(1)), local);
  EXPECT_EQ(pointer(), 0);
}

TEST_P(DirectedRoute, SwitchSendsOutOfThePortThatEachPathNames) {
  start({17});
  EXPECT_EQ(send(switch_at(0)), out_of(17));
  EXPECT_EQ(receive(switch_at(5)), local);
  turn_round();
  EXPECT_EQ(send(switch_at(0)), out_of(5));
  EXPECT_EQ(receive(switch_at(17)), local);
}

TEST_P(DirectedRoute, AdapterSendsOnlyOutOfItsAgentsPort) {
  start({2});
  EXPECT_FALSE(check_route(smp, adapter(1)));
  EXPECT_TRUE(check_route(smp, adapter(2)));
  EXPECT_EQ(pointer(), 0);
  EXPECT_EQ(send(adapter(1)), discard);
}

TEST_P(DirectedRoute, AdapterRepliesOnlyOutOfThePortOfArrival) {
  start({1});
  send(adapter(1));
  receive(adapter(2));
  turn_round();
  EXPECT_EQ(send(adapter(1)), discard);
}

TEST_P(DirectedRoute, EmptyPathIsALocalLoop) {
  for (const Station station : {adapter(1), switch_at(0)}) {
    start({});
    EXPECT_EQ(send(station), local);
    turn_round();
    EXPECT_EQ(send(station), local);
    EXPECT_EQ(pointer(), 0);
  }
}

TEST_P(DirectedRoute, AdapterPassesNothingOn) {
  start({1, 2});
  send(adapter(1));
  EXPECT_EQ(receive(adapter(2)), discard);

  start({1, 2});
  turn_round();
  pointer() = 2;
  return_path(1) = 1;
  EXPECT_EQ(receive(adapter(1)), discard);
}

TEST_P(DirectedRoute, SwitchDiscardsAPathThroughAPortThatItLacks) {
  for (const std::uint8_t port : {std::uint8_t{0}, std::uint8_t{37}}) {
    start({1, port});
    send(adapter(1));
    EXPECT_EQ(receive(switch_at(1)), discard);

    start({1, 1});
    turn_round();
    pointer() = 2;
    return_path(1) = port;
    EXPECT_EQ(receive(switch_at(1)), discard);
  }
}

TEST_P(DirectedRoute, SixtyThreeHopsAreTheMost) {
  start({});
  std::fill_n(&smp[GetParam().initial_path + 1], 63, 1);
  smp[7] = 64;
  EXPECT_EQ(send(adapter(1)), discard);
  EXPECT_EQ(receive(switch_at(1)), discard);
  smp[7] = 63;
  EXPECT_EQ(send(adapter(1)), out_of(1));
  for (int hop = 1; hop < 63; ++hop) ASSERT_EQ(receive(switch_at(2)), out_of(1));
  EXPECT_EQ(receive(switch_at(2)), local);
}

TEST_P(DirectedRoute, PointerBeyondThePathIsDiscarded) {
  start({1});
  pointer() = 3;
  EXPECT_EQ(receive(switch_at(1)), discard);
  turn_round();
  EXPECT_EQ(receive(switch_at(1)), discard);
}

TEST_P(DirectedRoute, PureRouteThatWasNeverSentIsDiscardedOnReceipt) {
  start({1});
  EXPECT_EQ(receive(switch_at(1)), discard);
  turn_round();
  pointer() = 2;
  return_path(1) = 1;
  EXPECT_EQ(receive(switch_at(1)), discard);
}

TEST_P(DirectedRoute, LidRoutedPrefixEndsAtTheSwitchThatStartsThePath) {
  start({7});
  set_dr_slid(Lid{40});
  EXPECT_EQ(send(adapter(1)), as_addressed);
  EXPECT_EQ(pointer(), 0);
  EXPECT_EQ(receive(switch_at(30)), out_of(7));
  EXPECT_EQ(receive(adapter(1)), local);

  turn_round();
  EXPECT_EQ(send(adapter(1)), out_of(1));
  EXPECT_EQ(receive(switch_at(7)), by_lid_to(Lid{40}));
  EXPECT_EQ(receive(adapter(1)), local);
}

TEST_P(DirectedRoute, LidRoutedSuffixStartsAtTheSwitchThatEndsThePath) {
  start({1});
  set_dr_dlid(Lid{50});
  EXPECT_EQ(send(adapter(1)), out_of(1));
  EXPECT_EQ(receive(switch_at(4)), by_lid_to(Lid{50}));
  EXPECT_EQ(receive(adapter(1)), local);

  turn_round();
  EXPECT_EQ(send(adapter(1)), as_addressed);
  EXPECT_EQ(receive(switch_at(12)), out_of(4));
  EXPECT_EQ(receive(adapter(1)), local);
}

TEST_P(DirectedRoute, OnlyASwitchJoinsALidRoutedPartToADirectedOne) {
  start({1});
  set_dr_slid(Lid{40});
  EXPECT_EQ(receive(adapter(1)), discard);

  start({1});
  set_dr_dlid(Lid{50});
  send(adapter(1));
  EXPECT_EQ(receive(adapter(1)), discard);
}

TEST_P(DirectedRoute, OnlyAllOnesIsPermissive) {
  const Lid widest{GetParam().lid_bytes == 2 ? 0xBFFFU : 0xFFFFU};
  start({1});
  set_dr_dlid(widest);
  send(adapter(1));
  EXPECT_EQ(receive(switch_at(1)), by_lid_to(widest));
}

TEST_P(DirectedRoute, TruncatedSmpIsDiscarded) {
  start({});
  smp.pop_back();
  EXPECT_EQ(send(adapter(1)), discard);
  EXPECT_EQ(receive(adapter(1)), discard);
}

}  // namespace
}  // namespace madloom::smi
