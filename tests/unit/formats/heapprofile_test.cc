#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"

namespace profconv::test::heapprofile_format {
namespace {

// A chain of calls, in which each function has `size` for its selfSize.
std::string Chain(int depth, absl::string_view size) {
  std::string json = R"({"head":)";
  for (int i = 0; i < depth; ++i)
    absl::StrAppend(&json, R"({"callFrame":{"functionName":"f"},"selfSize":)", size,
                    R"(,"children":[)");
  for (int i = 0; i < depth; ++i) json += "]}";
  return json + R"(,"samples":[{"size":64,"nodeId":1}]})";
}

TEST(Heapprofile, OnlySelfSizesCountHoweverDeepTheTree) {
  const Profile profile = Read(Chain(500, "8")).profile;
  EXPECT_THAT(Types(profile), testing::ElementsAre("inuse_space/bytes"));
  EXPECT_EQ(Stacks(profile).size(), 500);
  EXPECT_EQ(profile.Total(0), 4000);
}

TEST(Heapprofile, FaultsAreErrors) {
  EXPECT_EQ(ErrorOf(Chain(2, "-8")),
            "in: head: node number 1 has no selfSize that is a number of bytes");
  EXPECT_EQ(ErrorOf(Chain(500, "8").substr(0, 20'000)), "in: the JSON is cut short");
}

}  // namespace
}  // namespace profconv::test::heapprofile_format
