#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "converters/formats/firefox/location.h"
#include "tests/support/convert.h"

namespace profconv::test::firefox_format {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// main calls work. The columns are in an unusual order, and the last sample has no stack.
constexpr absl::string_view kGeckoThread = R"json({"name":"Main","pid":4,"tid":5,
    "samples":{"schema":{"time":0,"stack":1},"data":[[1.5,2],[2.5,1],[3.5,2],[4.5]]},
    "stackTable":{"schema":{"frame":0,"prefix":1},"data":[[0],[1,0],[2,1]]},
    "frameTable":{"schema":{"location":0,"line":1},"data":[[0],[1],[2,9]]},
    "stringTable":["(root)","main (in app) + 12","work (file:///a.js:2:15)[7]"]})json";

constexpr absl::string_view kShared = R"({"meta":{"preprocessedProfileVersion":66},"threads":[
    {"name":"Main","samples":{"length":2,"stack":[1,0],"timeDeltas":[5,2],"weight":[3,4],"weightType":"bytes"}}],
    "shared":{"stringArray":["main","work","a.js"],"sources":{"filename":[2]},
    "stackTable":{"frame":[0,1],"prefixOffset":[0,1]},"frameTable":{"func":[0,1]},
    "funcTable":{"name":[0,1],"source":[null,0]}}})";

TEST(Firefox, AllProcessesAreReadOnOneClock) {
  const Profile profile =
      Read(absl::StrCat(R"({"processes":[{"threads":[)", kGeckoThread,
                        R"(],"meta":{"startTime":1010}}],)",
                        R"("meta":{"startTime":1000},"threads":[)", kGeckoThread, "]}"))
          .profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"", 2}, {"main", 2}, {"main;work", 4}}));
  EXPECT_EQ(ByLabel(profile, "tid"), (Weights{{"5", 8}}));
  EXPECT_EQ(profile.time_of(4), 11'500'000);
  const Location work = profile.location(profile.leaf(profile.stack_of(0)));
  EXPECT_EQ(profile.string(profile.function(work.function).file), "file:///a.js");
  EXPECT_EQ(work.line, 9);
  EXPECT_EQ(profile.BinaryOf(profile.leaf(profile.stack_of(1))), "app");
}

TEST(Firefox, ARecordingOfTheFormerDeveloperToolsIsRead) {
  EXPECT_EQ(Read(absl::StrCat(R"({"label":"","duration":1,"markers":[],"profile":{"threads":[)",
                              kGeckoThread, "]}}"))
                .profile.Total(0),
            4);
}

TEST(Firefox, SharedTablesOffsetsDeltasAndWeightsAreRead) {
  const Profile profile = Read(kShared).profile;
  EXPECT_THAT(Types(profile), ElementsAre("space/bytes"));
  EXPECT_EQ(Stacks(profile), (Weights{{"main", 4}, {"main;work", 3}}));
  EXPECT_EQ(profile.time_of(1), 7'000'000);
  const Location work = profile.location(profile.leaf(profile.stack_of(0)));
  EXPECT_EQ(profile.string(profile.function(work.function).file), "a.js");
}

TEST(Firefox, TablesThatDoNotFitTogetherAreErrors) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {R"("stack":[1,0])", R"("stack":[2,0])", "in the thread 'Main', sample 0 names no stack"},
      {R"("prefixOffset":[0,1])", R"("prefixOffset":[0,2])",
       "row 1 of stackTable has no earlier row"},
      {R"("prefixOffset":[0,1])", R"("prefix":[null,1])", "row 1 of stackTable has no earlier row"},
      {R"("prefixOffset":[0,1])", R"("parent":[0,1])", "columns of stackTable differ in length"},
      {R"("frame":[0,1])", R"("frame":[0,2])", "row 1 of stackTable names no frame"},
      {R"("func":[0,1])", R"("func":[0,2])", "row 1 of frameTable names no function"},
      {R"("length":2)", R"("length":3)", "columns of samples differ in length"},
      {"bytes", "joules", "weightType is not one of"},
  };
  for (const auto& [good, bad, error] : cases)
    EXPECT_THAT(ErrorOf(absl::StrReplaceAll(kShared, {{good, bad}})), HasSubstr(error));
}

TEST(Firefox, AddressesForNamesAreSaid) {
  EXPECT_THAT(Warnings(Read(CorpusFile("firefox/samply.json")).diagnostics),
              ElementsAre("missing-symbols"));
}

TEST(Firefox, WeightsAreExact) {
  const Profile profile = Read("a;b 750000001\na;c 249999998\nd 7\n", {.format = "folded"}).profile;
  Diagnostics diagnostics;
  const std::string written = Write(profile, "firefox", &diagnostics);
  EXPECT_THAT(Warnings(diagnostics), testing::IsEmpty());
  EXPECT_EQ(Stacks(Read(written).profile), Stacks(profile));
  // Without its note, the file is read as a viewer reads it.
  EXPECT_EQ(Stacks(Read(absl::StrReplaceAll(written, {{"\"profconv\":", "\"other\":"}})).profile),
            (Weights{{"a;b", 750000001}, {"a;c", 249999998}, {"d", 7}}));
}

}  // namespace
}  // namespace profconv::test::firefox_format
