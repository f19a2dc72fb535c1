#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/in_order.h"
#include "converters/model/builder.h"
#include "converters/model/intern/pair_index.h"
#include "converters/model/intern/row_index.h"
#include "converters/model/intern/shared_frames.h"
#include "converters/model/intern/shared_stacks.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

TEST(Intern, IndexesAgreeWithAMapWhileTheyGrow) {
  Random random(1);
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> expected;
  std::vector<std::pair<uint32_t, uint32_t>> rows(1);
  PairIndex pairs;
  RowIndex colliding;
  for (int i = 0; i < 20'000; ++i) {
    const std::pair<uint32_t, uint32_t> key(random.Between(0, 99), random.Between(0, 99));
    const uint32_t fresh = rows.size();
    const uint32_t id = expected.try_emplace(key, fresh).first->second;
    ASSERT_EQ(pairs.FindOrInsert(key.first, key.second, fresh), id);
    ASSERT_EQ(colliding.FindOrInsert(absl::Hash<uint32_t>()(key.first), fresh,
                                     [&](uint32_t known) { return rows[known] == key; }),
              id);
    if (id == fresh) rows.push_back(key);
  }
}

TEST(Intern, StacksAreNumberedByTheirFirstUse) {
  Random random(2);
  ProfileBuilder builder;
  std::map<std::pair<StackId, LocationId>, StackId> expected;
  for (int i = 0; i < 20'000; ++i) {
    const StackId caller = random.Between(0, std::min(static_cast<int>(expected.size()), 300));
    const LocationId frame =
        builder.InternFrame({.name = absl::StrCat("f", random.Between(0, 30))});
    ASSERT_EQ(builder.Push(caller, frame),
              expected.try_emplace({caller, frame}, expected.size() + 1).first->second);
  }
}

// Threads add the same stacks in different orders, and some are longer than a chunk of rows.
TEST(Intern, SharedTablesGiveWhatABuilderGivesAlone) {
  Random random(3);
  std::vector<std::vector<uint64_t>> stacks(3000);
  for (std::vector<uint64_t>& addresses : stacks) {
    addresses.resize(random.Between(0, 999) == 0 ? 40'000 : random.Between(0, 12));
    for (uint64_t& address : addresses)
      address = (uint64_t{1} << 32) * random.Between(0, 1) + random.Between(0, 2);
  }
  const auto frame_at = [](uint64_t address) {
    return Frame{.name = address % 2 == 0 ? "even" : "odd", .address = address};
  };
  MemoryBudget memory;
  ProfileBuilder builder;
  SharedFrames frames(builder, memory);
  SharedStacks tree(builder);
  constexpr size_t kThreads = 4;
  std::vector<std::vector<SharedStacks::Node>> nodes(kThreads,
                                                     std::vector<uint32_t>(stacks.size()));
  RunInOrder(kThreads, kThreads, kThreads, [&](size_t thread) -> CommitStep {
    for (size_t step = 0; step < stacks.size(); ++step) {
      const size_t index = thread % 2 == 0 ? step : stacks.size() - 1 - step;
      SharedFrames::Lane lane(frames);
      std::vector<uint32_t> ids;
      for (const uint64_t address : stacks[index]) ids.push_back(lane.Intern(frame_at(address)));
      nodes[thread][index] = SharedStacks::Lane(tree).Push(0, ids);
    }
    return [] { return true; };
  });
  EXPECT_THAT(nodes, testing::Each(nodes[0]));

  ProfileBuilder alone;
  for (size_t index = 0; index < stacks.size(); ++index) {
    StackId expected = 0;
    for (const uint64_t address : stacks[index])
      expected = alone.Push(expected, alone.InternFrame(frame_at(address)));
    ASSERT_EQ(tree.Number(nodes[0][index]), expected);
  }
  tree.Locate([&](uint32_t id) { return frames.Number(id); });
  EXPECT_TRUE(builder.profile().data().SerializeAsString() ==
              alone.profile().data().SerializeAsString());
}

TEST(Intern, AContainerChargesItsBudget) {
  MemoryBudget memory;
  EXPECT_TRUE(memory.Check(kBudgetBytes).ok());
  {
    const std::pmr::vector<int> numbers(10, &memory);
    EXPECT_TRUE(memory.Check(kBudgetBytes - 10 * sizeof(int)).ok());
    EXPECT_FALSE(memory.Check(kBudgetBytes - 10 * sizeof(int) + 1).ok());
  }
  EXPECT_TRUE(memory.Check(kBudgetBytes).ok());
}

}  // namespace
}  // namespace profconv::test
