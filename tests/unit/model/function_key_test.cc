#include "converters/model/function_key.h"

#include <gmock/gmock.h>

#include <utility>
#include <vector>

#include "converters/model/builder.h"
#include "converters/transforms/merge.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

// The frames weigh 1, 2, 4 and so on.
Profile ProfileOfFrames(const std::vector<Frame>& frames) {
  ProfileBuilder builder;
  builder.AddSampleType("samples", "count");
  for (size_t i = 0; i < frames.size(); ++i)
    builder.Add(builder.Sample(builder.Push(0, builder.InternFrame(frames[i]))), 0, 1 << i);
  return std::move(builder).Finish().value();
}

Weights Qualified(Profile profile, Granularity granularity = {}) {
  QualifyNames(granularity, {0}, profile);
  return Stacks(profile);
}

Weights MergedRows(const std::vector<std::vector<Frame>>& inputs) {
  Merger merger({Detail::AllButOrder()});
  for (const std::vector<Frame>& frames : inputs)
    EXPECT_TRUE(merger.Add(ProfileOfFrames(frames)).ok());
  Diagnostics diagnostics;
  return Qualified(std::move(merger).Finish(diagnostics).value());
}

Frame Written(absl::string_view name, absl::string_view file, int64_t line = 1) {
  return {.name = name, .file = file, .start_line = line};
}

TEST(FunctionKey, QualifiesWithTheShortestPartThatDiffers) {
  EXPECT_EQ(
      Qualified(ProfileOfFrames({Written("run", "/app/db.py"), Written("run", "/app/a/mail.py"),
                                 Written("run", "/app/b/mail.py"), Written("init", "m.py", 4),
                                 Written("init", "m.py", 40), Written("main", "m.py")})),
      (Weights{{"run (db.py)", 1},
               {"run (a/mail.py)", 2},
               {"run (b/mail.py)", 4},
               {"init (m.py:4)", 8},
               {"init (m.py:40)", 16},
               {"main", 32}}));
  EXPECT_EQ(Qualified(ProfileOfFrames({{.name = "Encode", .symbol = "_Z6Encodei"},
                                       {.name = "Encode", .symbol = "_Z6EncodePKc"},
                                       {.name = "Encode", .symbol = "_Z6Encodei.cold"}})),
            (Weights{{"Encode (int)", 5}, {"Encode (char const*)", 2}}));
}

TEST(FunctionKey, GoesByBinariesOnlyOnRequest) {
  const Profile profile = ProfileOfFrames(
      {{.name = "init", .binary = "/lib/liba.so"}, {.name = "init", .binary = "/lib/libb.so"}});
  EXPECT_EQ(Qualified(profile), (Weights{{"init (liba.so)", 1}, {"init (libb.so)", 2}}));
  EXPECT_EQ(Qualified(profile, {.binaries = false}), (Weights{{"init", 3}}));
}

TEST(FunctionKey, DoesNotSplitAFunctionByTheFilesOfItsLines) {
  EXPECT_EQ(
      Qualified(ProfileOfFrames({{.name = "f", .file = "a.c", .marks = ir::FILE_OF_LINE},
                                 {.name = "f", .file = "table.def", .marks = ir::FILE_OF_LINE}})),
      (Weights{{"f", 3}}));
}

TEST(FunctionKey, StableNamesDropWhatChangesBetweenRuns) {
  EXPECT_EQ(StableName("App$$Lambda$87+0x00007f5e39007a08.343856911.run"), "App$$Lambda.run");
  EXPECT_EQ(StableName("core::fmt::write::h0123456789abcdef"), "core::fmt::write::h");
  EXPECT_EQ(StableName("parse.constprop.3"), "parse");
  EXPECT_EQ(StableName("sha256.block2"), "sha256.block2");
}

TEST(FunctionMatcher, FollowsShiftedLinesAndMovedFolders) {
  EXPECT_EQ(
      MergedRows({{Written("init", "/build1/m.py", 10), Written("init", "/build1/m.py", 40)},
                  {Written("init", "/build2/m.py", 39), Written("init", "/build2/m.py", 69)}}),
      (Weights{{"init (m.py:10)", 2}, {"init (m.py:40)", 4}}));
}

TEST(FunctionMatcher, KeepsApartWhatAnUnchangedTreeShowsToDiffer) {
  const Frame below = Written("last", "/app/m.py", 90);
  EXPECT_EQ(MergedRows({{Written("init", "/app/m.py", 10), below},
                        {Written("init", "/app/m.py", 40), below}}),
            (Weights{{"init (m.py:10)", 1}, {"init (m.py:40)", 1}, {"last", 4}}));
  EXPECT_EQ(
      MergedRows({{Written("f", "/app/a/u.py"), below}, {Written("f", "/app/b/u.py"), below}}),
      (Weights{{"f (a/u.py)", 1}, {"f (b/u.py)", 1}, {"last", 4}}));
}

TEST(FunctionMatcher, PairsTheLambdasOfTwoRunsInOrder) {
  EXPECT_EQ(MergedRows({{{"A$$Lambda$9+0x10.run"}, {"A$$Lambda$10+0x20.run"}},
                        {{"A$$Lambda$11+0x70.run"}, {"A$$Lambda$12+0x30.run"}}}),
            (Weights{{"A$$Lambda$9+0x10.run", 2}, {"A$$Lambda$10+0x20.run", 4}}));
}

}  // namespace
}  // namespace profconv::test
