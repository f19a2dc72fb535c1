// Reports that real perf printed, beside `perf script` of the same recording.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

Profile RecordedReport(absl::string_view name) {
  return Read(CorpusFile(absl::StrCat("perf-report/", name, ".txt"))).profile;
}

Profile RecordedScript(absl::string_view name = "bakery") {
  return Read(CorpusFile(absl::StrCat("perf-script/", name, ".txt"))).profile;
}

// A report names an unresolved frame by its address, and perf script by its binary.
std::vector<std::string> FramesOf(absl::string_view stack) {
  std::vector<std::string> frames = absl::StrSplit(stack, ';');
  for (std::string& frame : frames) {
    if (absl::StartsWith(frame, "0x") || frame == "0" || (frame[0] == '[' && frame != kNotShown))
      frame = "?";
  }
  return frames;
}

std::map<std::vector<std::string>, int64_t> ByFrames(const Profile& profile) {
  std::map<std::vector<std::string>, int64_t> weights;
  for (const auto& [stack, weight] : Stacks(profile)) weights[FramesOf(stack)] += weight;
  return weights;
}

Weights ByLeaf(const Profile& profile, absl::string_view type = {}) {
  Weights weights;
  for (const auto& [stack, weight] : Stacks(profile, type))
    weights[FramesOf(stack).back()] += weight;
  return weights;
}

// To within the rounding of a few percentages, which is a twentieth of a sample.
template <typename Map>
void ExpectAlike(const Map& found, Map expected, absl::string_view report) {
  EXPECT_EQ(found.size(), expected.size()) << report;
  for (const auto& [key, weight] : found)
    EXPECT_NEAR(weight, expected[key], 50'000) << report << ": " << testing::PrintToString(key);
}

TEST(RecordedReport, HasTheStacksOfPerfScriptIfNothingIsPruned) {
  const Profile script = RecordedScript();
  for (const char* name : {"children-caller", "children-callee", "children-folded", "self-callee",
                           "self-caller-period", "self-flat", "hierarchy"}) {
    const Profile report = RecordedReport(name);
    ExpectAlike(ByFrames(report), ByFrames(script), name);
    ExpectAlike(ByLabel(report, kCommLabel), ByLabel(script, kCommLabel), name);
  }
}

TEST(RecordedReport, HasTheInlinedFramesOfPerfScript) {
  EXPECT_EQ(ByFrames(RecordedReport("inlined")), ByFrames(RecordedScript("inlined-srcline")));
}

TEST(RecordedReport, HasTheLeavesOfPerfScriptInAnyLayout) {
  const Weights leaves = ByLeaf(RecordedScript());
  for (const char* name : {"default", "by-symbol", "children-caller"})
    EXPECT_EQ(ByLeaf(RecordedReport(name), "self"), leaves) << name;
  ExpectAlike(ByLeaf(RecordedReport("self-fractal")), leaves, "self-fractal");
  // With -t, perf prints a dot for the separator in a name.
  Weights dotted;
  for (const auto& [name, weight] : leaves)
    dotted[absl::StrReplaceAll(name, {{",", "."}})] = weight;
  ExpectAlike(ByLeaf(RecordedReport("table-separated")), dotted, "table-separated");
}

TEST(RecordedReport, InventsNoCallAndKeepsTheTotalIfItIsPrunedOrCut) {
  std::set<std::pair<std::string, std::string>> calls;
  for (const auto& [frames, weight] : ByFrames(RecordedScript())) {
    for (size_t i = 1; i < frames.size(); ++i) calls.emplace(frames[i - 1], frames[i]);
  }
  for (const char* name : {"default", "by-symbol", "screen-dump", "screen-top"}) {
    const Profile report = RecordedReport(name);
    const int type = report.default_type();
    EXPECT_EQ(report.Total(type), report.type_unit(type) == "ppm" ? 1'000'000 : 205'000'000);
    for (const auto& [frames, weight] : ByFrames(report)) {
      for (size_t i = 1; i < frames.size(); ++i) {
        if (frames[i - 1] == kNotShown || frames[i] == kNotShown) continue;
        EXPECT_TRUE(calls.contains({frames[i - 1], frames[i]}))
            << name << ": " << frames[i - 1] << " calls " << frames[i];
      }
    }
  }
}

TEST(RecordedReport, HasATypeForEachEvent) {
  const Profile report = RecordedReport("two-events");
  const Profile script = RecordedScript("two-events");
  ASSERT_THAT(Types(report), testing::UnorderedElementsAreArray(Types(script)));
  for (int type = 0; type < script.type_count(); ++type)
    EXPECT_EQ(report.Total(report.FindType(script.type_name(type))), script.Total(type));
}

}  // namespace
}  // namespace profconv::test
