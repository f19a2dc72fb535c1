#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/convert.h"

namespace profconv::test::chrome_trace_format {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string Event(absl::string_view phase, absl::string_view name, double ts,
                  absl::string_view more = "") {
  return absl::StrCat(R"({"pid":1,"tid":1,"ph":")", phase, R"(","name":")", name, R"(","ts":)", ts,
                      more, "}");
}

std::string X(absl::string_view name, double ts, double dur, absl::string_view more = "") {
  return Event("X", name, ts, absl::StrCat(R"(,"dur":)", dur, more));
}

std::string Trace(const std::vector<std::string>& events) {
  return absl::StrCat(R"({"traceEvents":[)", absl::StrJoin(events, ",\n"), "]}");
}

Weights Microseconds(const ReadResult& result) {
  Weights weights = Stacks(result.profile, "time");
  for (auto& [stack, weight] : weights) weight /= 1000;
  return weights;
}

TEST(ChromeTrace, RandomCallsComeBackInAnyOrderAndEitherForm) {
  std::mt19937 random(3);  // NOLINT(cert-msc51-cpp)
  for (int round = 0; round < 30; ++round) {
    std::vector<std::string> events, names;
    std::vector<int> starts;
    Weights expected;
    for (int now = 0; now < 400 || !names.empty();) {
      if (now < 400 && (names.empty() || random() % 2 == 0)) {
        names.push_back(absl::StrCat("f", names.size(), "_", random() % 3));
        starts.push_back(now);
      } else {
        if (random() % 2 == 0) {
          events.push_back(X(names.back(), starts.back(), now - starts.back()));
        } else {
          events.push_back(Event("B", names.back(), starts.back()));
          events.push_back(Event("E", names.back(), now));
        }
        names.pop_back();
        starts.pop_back();
      }
      const int step = 1 + static_cast<int>(random() % 5);
      if (!names.empty()) expected[absl::StrJoin(names, ";")] += step;
      now += step;
    }
    std::shuffle(events.begin(), events.end(), random);
    const ReadResult result = Read(Trace(events));
    ASSERT_EQ(Microseconds(result), expected) << round;
    ASSERT_THAT(Warnings(result.diagnostics), IsEmpty());
  }
}

TEST(ChromeTrace, OfTwoEqualEventsTheCallerFollowsFromTheProducersOrder) {
  const Weights expected = {{"main", 5}, {"main;outer;inner", 5}};
  EXPECT_EQ(Microseconds(Read(Trace({X("main", 0, 10), X("outer", 2, 5), X("inner", 2, 5)}))),
            expected);
  EXPECT_EQ(Microseconds(Read(Trace({X("inner", 2, 5), X("outer", 2, 5), X("main", 0, 10)}))),
            expected);
}

TEST(ChromeTrace, AnOverlapWithinRoundingIsNoCall) {
  const ReadResult result = Read(Trace({X("a", 0, 11), X("b", 10, 10), X("c", 15, 6)}));
  EXPECT_EQ(Microseconds(result), (Weights{{"a", 10}, {"b", 5}, {"b;c", 6}}));
  EXPECT_THAT(Warnings(result.diagnostics), IsEmpty());
}

TEST(ChromeTrace, WhatDoesNotNestIsSaid) {
  const std::tuple<std::vector<std::string>, Weights, const char*> cases[] = {
      {{X("a", 0, 10), X("b", 5, 10)}, {{"a", 5}, {"a;b", 10}}, "guessed-structure"},
      {{Event("B", "a", 0), X("b", 5, 10)}, {{"a", 5}, {"a;b", 10}}, "guessed-structure"},
      {{X("a", 0, 10), Event("E", "b", 3)}, {{"a", 10}}, "damaged-record"},
      {{X("a", 0, 10), X("b", 3, -1)}, {{"a", 10}}, "damaged-record"},
  };
  for (const auto& [events, weights, warning] : cases) {
    const ReadResult result = Read(Trace(events));
    EXPECT_EQ(Microseconds(result), weights) << Trace(events);
    EXPECT_THAT(Warnings(result.diagnostics), ElementsAre(warning)) << Trace(events);
  }
}

TEST(ChromeTrace, AnEndNeedsNoNameAndTheArrayNoBracket) {
  const std::string open = absl::StrCat("[", Event("B", "a", 0), ",", Event("B", "b", 2), ",",
                                        Event("E", "", 3), ",", Event("E", "", 7), ",\n");
  const ReadResult whole = Read(open);
  EXPECT_EQ(Microseconds(whole), (Weights{{"a", 6}, {"a;b", 1}}));
  EXPECT_THAT(Warnings(whole.diagnostics), IsEmpty());
  const ReadResult cut = Read(open + X("c", 8, 100).substr(0, 50));
  EXPECT_EQ(Microseconds(cut), Microseconds(whole));
  EXPECT_THAT(Warnings(cut.diagnostics), ElementsAre("damaged-record"));
  EXPECT_EQ(ErrorOf(R"({"traceEvents":)" + open), "in: the JSON is cut short");
}

TEST(ChromeTrace, OnlyClangsOwnTotalsAreLeftOut) {
  EXPECT_EQ(Microseconds(Read(Trace({X("Total Frontend", 0, 9, R"(,"args":{"count":1,"avg ms":0})"),
                                     X("Total cost", 20, 4)}))),
            (Weights{{"Total cost", 4}}));
}

TEST(ChromeTrace, HalfASurrogatePairDoesNotStopTheTrace) {
  EXPECT_EQ(Microseconds(Read(Trace({X(R"(\ud83d\ude00\\ud83d\ud83d)", 0, 4)}))),
            (Weights{{"\U0001F600\\ud83d\uFFFD", 4}}));
}

std::string Chunk(int id, int ts, absl::string_view nodes, absl::string_view samples,
                  absl::string_view deltas) {
  return Event(
      "P", "ProfileChunk", ts,
      absl::StrCat(R"(,"tid":9,"id":)", id, R"(,"args":{"data":{"cpuProfile":{"nodes":[)", nodes,
                   R"(],"samples":[)", samples, R"(]},"timeDeltas":[)", deltas, "]}}"));
}

std::string Node(int id, absl::string_view name, absl::string_view parent = "null") {
  return absl::StrCat(R"({"id":)", id, R"(,"parent":)", parent, R"(,"callFrame":{"functionName":")",
                      name, R"("}})");
}

TEST(ChromeTrace, ChunksAreJoinedByIdInTheOrderOfTheirTimes) {
  const ReadResult result =
      Read(Trace({X("task", 0, 900), Chunk(1, 80, Node(2, "b", "1"), "2,2", "30,4"),
                  Event("P", "Profile", 0, R"(,"id":1)"), Chunk(1, 50, Node(1, "a"), "1", "5"),
                  Event("P", "Profile", 0, R"(,"id":2,"tid":2)"),
                  Chunk(2, 60, Node(1, "other"), "1,1", "1,7")}));
  EXPECT_EQ(Microseconds(result), (Weights{{"a", 30}, {"a;b", 4}, {"other", 7}}));
  EXPECT_EQ(ByLabel(result.profile, "tid", "samples"), (Weights{{"1", 3}, {"2", 2}}));
}

TEST(ChromeTrace, LostChunksAreSaid) {
  const std::string start = Event("P", "Profile", 0, R"(,"id":1)");
  const ReadResult result =
      Read(Trace({Chunk(7, 1, "", "4", "1"), start, Chunk(1, 5, Node(2, "b", "1"), "2,3", "1,1")}));
  EXPECT_EQ(Stacks(result.profile, "samples"), (Weights{{"[not shown]", 1}, {"[not shown];b", 1}}));
  EXPECT_EQ(result.diagnostics.Count(Code::kDamagedRecord), 2);
}

TEST(ChromeTrace, ListedSamplesLastUntilTheNextOfTheirThread) {
  const ReadResult result = Read(R"({"traceEvents":[],"samples":[
      {"tid":"1","ts":"10","sf":3},{"tid":"2","ts":"11","sf":2,"weight":"2"},{"tid":"1","ts":"14","sf":2}],
      "stackFrames":{"1":{"name":"[root]"},"2":{"name":"a","parent":1},"3":{"name":"b","parent":"2"}}})");
  EXPECT_EQ(Stacks(result.profile, "samples"), (Weights{{"a", 3}, {"a;b", 1}}));
  EXPECT_EQ(Microseconds(result), (Weights{{"a;b", 4}}));
}

TEST(ChromeTrace, TheWriterMergesRunsAndKeepsPauses) {
  const std::string written =
      Write(Read(Trace({X("a", 100, 10), X("b", 102, 3), X("b", 105, 2), X("a", 150, 5)})).profile,
            "chrome-trace");
  for (const char* slice : {R"("ts":0,"dur":10,"name":"a")", R"("ts":2,"dur":5,"name":"b")",
                            R"("ts":50,"dur":5,"name":"a")"})
    EXPECT_THAT(written, HasSubstr(slice));
  EXPECT_EQ(std::count(written.begin(), written.end(), 'X'), 3);
}

TEST(ChromeTrace, OtherWeightsAreDrawnAsTimeWithANoteAndComeBack) {
  Diagnostics diagnostics;
  const std::string written = Write(Read("a;b 1.5\nTotal x 2\n", {.format = "folded"}).profile,
                                    "chrome-trace", &diagnostics);
  EXPECT_EQ(diagnostics.Count(Code::kNotExpressed), 1);
  EXPECT_EQ(Write(Read(written).profile, "folded"), "Total x 2\na;b 1.5\n");
}

}  // namespace
}  // namespace profconv::test::chrome_trace_format
