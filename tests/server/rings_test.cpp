// What a client writes into the memory that it shares with the server cannot harm the server.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include "madloom/server/served_port.hpp"
#include "madloom/topology/load.hpp"
#include "support/allocations.hpp"
#include "support/results.hpp"

namespace madloom::ipc {
namespace {

struct Rings : testing::Test {
  void announce(std::size_t size) {
    writer.write(RecordHeader{}.set(RecordHeader::size, static_cast<std::uint32_t>(size)).bytes);
    writer.publish();
  }

  FileDescriptor memory = must(create_shared_port());
  SharedMapping shared = must(map_shared_port(memory));
  RingWriter writer{shared->to_server};
  RecordReader reader{shared->to_server};
};

TEST_F(Rings, MemoryCannotBeShrunkUnderTheServer) { EXPECT_NE(::ftruncate(memory.get(), 0), 0); }

TEST_F(Rings, MessagePastTheLimitIsRefusedAtItsHeader) {
  announce(max_message_bytes + 1);
  EXPECT_EQ(code_of(reader.peek()), std::errc::protocol_error);
}

TEST_F(Rings, AnnouncedLengthAllocatesLittleMoreThanHasCome) {
  writer.write(RecordHeader{}.set(RecordHeader::size, std::uint32_t{max_message_bytes}).bytes);
  writer.write(Buffer(1000));
  writer.publish();
  const std::size_t before = allocated_bytes();
  EXPECT_FALSE(must(reader.peek()));
  EXPECT_THAT(allocated_bytes() - before, testing::AllOf(testing::Ge(1000), testing::Le(8000)));
}

TEST_F(Rings, ReadPositionThatLiesGivesTheWriterNoRoom) {
  writer.write(Buffer(ring_bytes));
  for (const std::uint64_t lie : {2 * ring_bytes, UINT64_MAX}) {
    shared->to_server.read = lie;
    EXPECT_FALSE(writer.has_room_for(1)) << lie;
  }
}

TEST_F(Rings, FullRingGetsOnlyItsTurn) {
  EventLoop loop;
  Fabric fabric(must(load_topology("fat-tree:2")));
  std::array<int, 2> ends{};
  ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const FileDescriptor doorbell(ends[1]);
  ServedPort port(fabric, {0, 1}, loop, must(map_shared_port(memory)), FileDescriptor(ends[0]),
                  {[](ServedPort&) {}, [] {}});
  while (writer.has_room_for(RecordHeader::size_bytes)) announce(0);

  unsigned turns = 0;
  while (port.exchange()) ++turns;
  EXPECT_GE(turns, 10);
  EXPECT_FALSE(shared->to_server.has_unread());
}

}  // namespace
}  // namespace madloom::ipc
