#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"

namespace profconv::test::speedscope_reader {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// With the frames a, b and c.
std::string File(absl::string_view profiles, absl::string_view more = "") {
  return absl::StrCat(R"({"shared":{"frames":[{"name":"a"},{"name":"b"},{"name":"c"}]},)", more,
                      R"("profiles":[)", profiles, "]}");
}

std::string Sampled(absl::string_view samples, absl::string_view weights,
                    absl::string_view unit = "none") {
  return absl::StrCat(R"({"type":"sampled","unit":")", unit, R"(","samples":[)", samples,
                      R"(],"weights":[)", weights, "]}");
}

struct Event {
  const char* type;
  int at, frame;
};

std::string Evented(const std::vector<Event>& events) {
  std::string list;
  for (const auto& [type, at, frame] : events) {
    absl::StrAppend(&list, list.empty() ? "" : ",", R"({"type":")", type, R"(","at":)", at,
                    R"(,"frame":)", frame, "}");
  }
  return File(absl::StrCat(R"({"type":"evented","unit":"none","events":[)", list, "]}"));
}

std::string FoldedOf(absl::string_view json) { return Write(Read(json).profile, "folded"); }

TEST(SpeedscopeReader, SeveralProfilesAreThreads) {
  const Profile profile = Read(CorpusFile("speedscope/two-threads.json")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("time/seconds"));
  EXPECT_EQ(Write(profile, "folded"),
            "MainThread;<module> 0.01\nMainThread;<module>;grind 0.02\n"
            "MainThread;<module>;sift 0.01\nsifter;run 0.02\nsifter;run;sift 0.03\n");
}

TEST(SpeedscopeReader, TheTimeBetweenEventsBelongsToTheOpenStack) {
  const Profile profile = Read(CorpusFile("speedscope/evented.json")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("time/milliseconds"));
  EXPECT_EQ(Write(profile, "folded"), "serve 3.5\nserve;parse 2.75\nserve;query 13.75\n");
  const Location query = profile.location(profile.leaf(profile.stack_of(2)));
  EXPECT_EQ(profile.string(profile.function(query.function).file), "store.py");
  EXPECT_EQ(query.line, 7);
  EXPECT_EQ(query.column, 5);
  EXPECT_EQ(FoldedOf(Evented({{"O", 0, 0}, {"C", 2, 0}, {"O", 7, 1}, {"C", 8, 1}})),
            "[unknown] 5\na 2\nb 1\n");
}

TEST(SpeedscopeReader, UnitsAreNeverAddedAndTheActiveOneIsTheDefault) {
  const Profile profile =
      Read(File(absl::StrCat(Sampled("[0]", "1", "seconds"), ",", Sampled("[1]", "2", "bytes"), ",",
                             Sampled("[2]", "3", "milliseconds")),
                R"("activeProfileIndex":1,)"))
          .profile;
  EXPECT_THAT(Types(profile),
              ElementsAre("time/seconds", "time-milliseconds/milliseconds", "space/bytes"));
  EXPECT_EQ(Stacks(profile), (Weights{{"b", 2}}));
  EXPECT_EQ(Stacks(profile, "time"), (Weights{{"a", 1}}));
}

TEST(SpeedscopeReader, NumbersAreKeptAsWritten) {
  for (const char* weight : {"0.1", "0.000000001", "1700000000000.123", "9007199254740993"}) {
    EXPECT_EQ(FoldedOf(File(Sampled("[0]", weight))), absl::StrCat("a ", weight, "\n"));
  }
  const ReadResult noisy = Read(File(Sampled("[0.0],[1]", "0.29999999999999993,2.5e3")));
  EXPECT_EQ(Write(noisy.profile, "folded"), "a 0.3\nb 2500\n");
  EXPECT_THAT(Warnings(noisy.diagnostics), IsEmpty());
}

TEST(SpeedscopeReader, RoundingGetsAWarningOnlyIfItChangesShares) {
  for (const auto& [weights, folded] :
       {std::pair{"0.1234567896,1", "a 0.12345679\nb 1\n"}, std::pair{"1e-300,1", "b 1\n"},
        std::pair{"0.126,90000000000000000", "a 0.13\nb 90000000000000000\n"}}) {
    const ReadResult reading = Read(File(Sampled("[0],[1]", weights)));
    EXPECT_EQ(Write(reading.profile, "folded"), folded);
    EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
  }
  EXPECT_THAT(Warnings(Read(File(Sampled("[0],[1]", "1.4e-9,2.6e-9"))).diagnostics),
              ElementsAre("rounded"));
}

TEST(SpeedscopeReader, OwnFilesGiveBackTypesThreadsAndSides) {
  for (const char* path : {"perf-script/bakery.txt", "folded/comparison.folded",
                           "folded/fractions.folded", "haiku/two-threads.txt"}) {
    const Profile source = Read(CorpusFile(path)).profile;
    const std::string json = Write(source, "speedscope");
    const Profile back = Read(json).profile;
    EXPECT_EQ(Types(back).back(), Types(source).back()) << path;
    EXPECT_EQ(Write(back, "folded"), Write(source, "folded")) << path;
    EXPECT_EQ(ByLabel(back, "tid"), ByLabel(source, "tid")) << path;
    EXPECT_EQ(Write(back, "speedscope"), json) << path;
  }
}

TEST(SpeedscopeReader, TheTotalOfAnOwnFileIsChecked) {
  const std::string profile =
      R"({"type":"sampled","name":"cpu","endValue":9,"samples":[[0]],"weights":[5]})";
  EXPECT_THAT(Warnings(Read(File(profile, R"("exporter":"profconv","name":"cpu",)")).diagnostics),
              ElementsAre("sum-mismatch"));
  EXPECT_THAT(Warnings(Read(File(profile)).diagnostics), IsEmpty());
}

TEST(SpeedscopeWriter, MuchIdleTimeIsNoted) {
  for (const auto& [second, notes] : {std::pair{"1.001000", 0}, std::pair{"9.000000", 1}}) {
    const std::string script =
        absl::StrCat("app 7 1.000000: 1000000 cpu-clock:\n\t1 f (/app)\n\napp 7 ", second,
                     ": 1000000 cpu-clock:\n\t1 f (/app)\n\n");
    Diagnostics diagnostics;
    Write(Read(script).profile, "speedscope", &diagnostics);
    EXPECT_EQ(diagnostics.Count(Code::kNotExpressed), notes) << second;
  }
}

TEST(SpeedscopeReader, AFaultIsNamedByItsPath) {
  const std::pair<std::string, const char*> cases[] = {
      {File(Sampled("[0],[1,3]", "1,1")), "refers to frame 3, but shared.frames has only 3"},
      {File(Sampled("[-1]", "1")), "samples[0][0] is not the index"},
      {File(Sampled("[0.5]", "1")), "samples[0][0] is not the index"},
      {File(Sampled("0", "1")), "samples[0] is not an array"},
      {File(Sampled("[0]", "1,2")), "profiles[0] has 1 samples but 2 weights"},
      {File(Sampled("[0]", "-1")), "weights[0] is negative"},
      {File(Sampled("[0]", "\"1\"")), "weights[0] is not a number"},
      {File(Sampled("[0]", "1e19")), "too large"},
      {File(Sampled("[0],[1]", "9e18,9e18")), "does not fit in 64 bits"},

      {File(Sampled("", "")), "has no samples"},
      {File(R"({"type":"sampled"})"), "profiles[0].samples is missing"},
      {File("{}"), "neither sampled nor evented"},
      {File(""), "has no profiles"},
      {R"({"shared":{"frames":[{}]},"profiles":[]})", "shared.frames[0] has no name"},
      {Evented({{"O", 2, 0}, {"C", 1, 0}}), "events[1] is earlier"},
      {Evented({{"O", 0, 0}, {"O", 0, 1}, {"C", 1, 0}}), "events[2] closes frame 0"},
      {Evented({{"C", 0, 0}}), "events[0] closes frame 0"},
      {Evented({{"O", 0, 1}}), "ends with frame 1 still open"},
      {Evented({{"X", 0, 0}}), "neither O nor C"},
  };
  for (const auto& [json, error] : cases) EXPECT_THAT(ErrorOf(json), HasSubstr(error)) << json;
}

TEST(JsonInput, BadSyntaxIsExplained) {
  EXPECT_THAT(ErrorOf(File("\n\n  {\"type\" 1}")),
              StartsWith("in:3: the JSON is malformed at column 11"));
  EXPECT_THAT(ErrorOf(File("") + "\n{}"), StartsWith("in:2: text follows the JSON"));
  EXPECT_THAT(ErrorOf(File("NaN")), HasSubstr("malformed at column"));
  EXPECT_THAT(ErrorOf(File(Sampled("[0],", "1"))), HasSubstr("malformed at column"));
  EXPECT_THAT(ErrorOf(File("\"\xff\"")), HasSubstr("not valid UTF-8"));
  EXPECT_THAT(ErrorOf(File(R"("\q")")), HasSubstr("invalid escape"));
  EXPECT_THAT(ErrorOf(File("1e999")), HasSubstr("out of range"));
}

TEST(JsonInput, ACutFileIsAlwaysAnError) {
  const std::string json = CorpusFile("speedscope/evented.json");
  for (size_t size = 2; size < json.rfind('}'); ++size) {
    ASSERT_NE(ErrorOf(json.substr(0, size)), "no error") << size;
    ASSERT_EQ(ErrorOf(json.substr(0, size), {.format = "speedscope"}), "in: the JSON is cut short");
  }
}

TEST(JsonInput, NestingIsLimited) {
  const auto nested = [](size_t depth) {
    return File(Sampled("[0]", "1"), absl::StrCat(R"("name":)", std::string(depth - 1, '['), "0",
                                                  std::string(depth - 1, ']'), ","));
  };
  EXPECT_EQ(ErrorOf(nested(256)), "no error");
  EXPECT_THAT(ErrorOf(nested(257)), HasSubstr("nested more than 256 deep"));
  EXPECT_THAT(ErrorOf(std::string(1'000'000, '[')), HasSubstr("nested more than 256 deep"));
}

TEST(JsonInput, OtherDocumentsAreRefused) {
  std::string large = "[\n";
  for (int i = 0; i < 20'000; ++i) large += "{\n\"count\": 12\n},\n";
  for (const std::string& json : {std::string("{\n \"count\": 12\n}\n"), large + "0]"}) {
    EXPECT_THAT(ErrorOf(json), HasSubstr("this is JSON in no format"));
  }
}

TEST(JsonInput, TextThatOnlyStartsLikeJsonReachesTheTextReaders) {
  const std::string report = CorpusFile("haiku/two-threads.txt");
  const std::string long_line = absl::StrCat(R"({"log":")", std::string(100'000, 'x'), "\"}\n");
  EXPECT_EQ(Read("{\"level\":\"info\"}\n{\"level\":\"warn\"}\n" + report).format().name, "haiku");
  EXPECT_EQ(Read(long_line + report).format().name, "haiku");
  for (const char* text : {"{main};work 3\n", "[unknown];work 3\n", "[1];work 3\n", "{};a 3\n"}) {
    EXPECT_EQ(FoldedOf(text), text);
  }
}

}  // namespace
}  // namespace profconv::test::speedscope_reader
