#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/model/builder.h"
#include "converters/model/intern/pair_index.h"
#include "converters/model/intern/row_index.h"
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

}  // namespace
}  // namespace profconv::test
