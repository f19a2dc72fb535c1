#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"

namespace profconv::test::cpuprofile_reader {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Node(int id, absl::string_view name, absl::string_view more = "") {
  return absl::StrCat(R"({"id":)", id, R"(,"callFrame":{"functionName":")", name, R"("})",
                      more.empty() ? "" : ",", more, "}");
}

std::string File(absl::string_view nodes, absl::string_view more = R"("samples":[1])") {
  return absl::StrCat(R"({"nodes":[)", nodes, R"(],"startTime":1000,"endTime":2000,)", more, "}");
}

// main calls work. A child comes before its parent, and both kinds of link are used.
std::string Tree() {
  return absl::StrCat(Node(7, "work", R"("parent":2,"hitCount":4)"), ",",
                      Node(1, "(root)", R"("children":[2])"), ",",
                      Node(2, "main", R"("hitCount":3)"));
}

TEST(Cpuprofile, ASampleLastsUntilTheNextInTime) {
  // At 1010, 1400, 1100 and 1900.5.
  const Profile profile =
      Read(File(Tree(), R"("samples":[2,2,7,7],"timeDeltas":[10,390,-300,800.5])")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("samples/count", "time/nanoseconds"));
  EXPECT_EQ(Stacks(profile),
            (Weights{{"main", 90'000 + 500'500}, {"main;work", 300'000 + 99'500}}));
  EXPECT_EQ(Stacks(profile, "samples"), (Weights{{"main", 2}, {"main;work", 2}}));
  EXPECT_EQ(profile.time_of(1), 1'100'000);
  EXPECT_EQ(profile.metadata().duration_nanos(), 1'000'000);
}

TEST(Cpuprofile, WithoutTimesThereAreOnlyCounts) {
  const Profile listed = Read(File(Tree(), R"("samples":[7,7,2])")).profile;
  EXPECT_THAT(Types(listed), ElementsAre("samples/count"));
  EXPECT_EQ(Stacks(listed), (Weights{{"main", 1}, {"main;work", 2}}));
  EXPECT_EQ(Stacks(Read(File(Tree(), R"("samples":[])")).profile),
            (Weights{{"main", 3}, {"main;work", 4}}));
}

TEST(Cpuprofile, TheReplyOfTheInspectorIsRead) {
  EXPECT_EQ(Stacks(Read(absl::StrCat(R"({"profile":)", File(Node(1, "main")), "}")).profile),
            (Weights{{"main", 1}}));
}

// (root) calls main, which calls work.
constexpr absl::string_view kHead = R"json("head":{"functionName":"(root)","id":1,"children":[
    {"functionName":"main","url":"a.js","lineNumber":4,"id":2,"hitCount":3,"children":[
    {"functionName":"work","id":7,"hitCount":4,"children":[]}]}]})json";

TEST(Cpuprofile, TheOlderLayoutHasANestedTreeAndTimestamps) {
  for (const char* end : {"50.001", "50001000"}) {
    const Profile profile =
        Read(absl::StrCat("{", kHead, R"(,"startTime":50,"endTime":)", end,
                          R"(,"samples":[2,7],"timestamps":[50000100,50000400]})"))
            .profile;
    EXPECT_EQ(Stacks(profile), (Weights{{"main", 300'000}, {"main;work", 600'000}})) << end;
    EXPECT_EQ(profile.location(profile.leaf(profile.stack_of(0))).line, 4);
  }
  EXPECT_EQ(Stacks(Read(absl::StrCat(R"({"id":3,"result":{"profile":{)", kHead, "}}}")).profile),
            (Weights{{"main", 3}, {"main;work", 4}}));
}

TEST(Cpuprofile, ANestedTreeMayBeDeeperThanOtherJson) {
  std::string json = R"({"head":)";
  for (int i = 0; i < 1000; ++i) json += R"({"functionName":"f","hitCount":1,"children":[)";
  for (int i = 0; i < 1000; ++i) json += "]}";
  EXPECT_EQ(Stacks(Read(json + "}").profile).size(), 1000);
}

TEST(Cpuprofile, AnAnonymousFunctionIsNamedByItsPlace) {
  const Profile profile = Read(File(R"({"id":1,"callFrame":{"functionName":"",
      "url":"file:///app/a.js","lineNumber":11,"columnNumber":0}})"))
                              .profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"(anonymous a.js:12)", 1}}));
  const Location location = profile.location(profile.leaf(profile.stack_of(0)));
  EXPECT_EQ(profile.string(profile.function(location.function).file), "file:///app/a.js");
  EXPECT_EQ(profile.function(location.function).start_line, 12);
  EXPECT_EQ(location.column, 1);
}

TEST(Cpuprofile, WhatIsNotATreeOfSamplesIsAnError) {
  const std::pair<std::string, const char*> cases[] = {
      {File(Node(1, "a", R"("children":[1])")), "cycle through node 1"},
      {File(Node(1, "a", R"("parent":2)") + "," + Node(2, "b", R"("parent":1)")), "cycle"},
      {File(Tree() + "," + Node(9, "b", R"("children":[7])")), "node 7 has two parents"},
      {File(Node(1, "a", R"("children":[5])")), "a child of node 1, node 5, is missing"},
      {File(Node(1, "a", R"("parent":5)")), "the parent of node 1, node 5, is missing"},
      {File(Node(1, "a") + "," + Node(1, "b")), "nodes[1] repeats the id 1"},
      {File(Node(1, "a", R"("hitCount":-1)")), "hitCount is not a count"},
      {File(R"({"callFrame":{}})"), "nodes[0] has no id"},
      {File(R"({"id":1,"callFrame":{}})"), "has no callFrame.functionName"},
      {File(Tree(), R"("samples":[2,3])"), "samples[1] names node 3"},
      {File(Tree(), R"("samples":[2,2],"timeDeltas":[1])"), "2 samples but 1 timeDeltas"},
      {File(Tree(), R"("samples":[2,2],"timeDeltas":[4e15,4e15])"), "timeDeltas[1] is not a time"},
      {File(Tree(), R"("samples":[2],"timeDeltas":[1],"endTime":"x")"), "endTime is missing"},
      {File(Node(1, "a"), R"("samples":[])"), "has no samples"},
  };
  for (const auto& [json, error] : cases) EXPECT_THAT(ErrorOf(json), HasSubstr(error)) << json;
}

TEST(Cpuprofile, AVeryLongChainIsRefusedWithoutRecursion) {
  std::string nodes;
  for (int id = 1; id < 70'000; ++id) {
    absl::StrAppend(&nodes, Node(id, "f", absl::StrCat(R"("parent":)", id + 1)), ",");
  }
  EXPECT_THAT(ErrorOf(File(nodes + Node(70'000, "f"))), HasSubstr("more than 65536 frames"));
}

}  // namespace
}  // namespace profconv::test::cpuprofile_reader
