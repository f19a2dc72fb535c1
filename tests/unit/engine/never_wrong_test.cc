// The rules that keep a result from being silently wrong, for all text formats at once.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converters/engine/claim_check.h"
#include "tests/support/convert.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A name made of the pieces that repair and the section finder look for.
std::string MisleadingName(Random& random) {
  const char* pieces[] = {"f",         "Pool", "<int>", "<div id=menu>",
                          "</div>",    "<br>", "<pre>", "<b>",
                          "=20",       "=3D",  ">=",    "=E2=96=92",
                          "=",         "&amp", "&",     "#",
                          "~",         "$",    "@",     "/",
                          "(id)",      "2024", " 7",    " x",
                          "\xc2\xa0y", "é",    ">",     "--",
                          "10:11:12"};
  std::string name = random.Pick(pieces);
  while (!random.OneIn(3)) name += random.Pick(pieces);
  return name[0] == ' ' || name[0] == '\xc2' ? "a" + name : name;
}

TEST(CleanText, OfFoldedStacksIsReadExactlyAndNeverRepaired) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Weights expected = {{"main;start", 1}};
    std::string text = "main;start 1\n";
    for (int line = 0; line < 8; ++line) {
      std::string stack = "main";
      do absl::StrAppend(&stack, ";", MisleadingName(random));
      while (!random.OneIn(2));
      expected[stack] += line + 2;
      absl::StrAppend(&text, stack, " ", line + 2, "\n");
    }
    const ReadResult result = Read(text);
    ASSERT_EQ(Stacks(result.profile), expected) << text;
    ASSERT_THAT(result.diagnostics.all(), IsEmpty()) << text;
  }
}

TEST(CleanText, OfPerfScriptIsReadExactlyAndNeverRepaired) {
  const char* commands[] = {"app",     "#1 worker", "$ worker", "~pool>",
                            "> queue", "me@box:~$", "a=20",     "dd"};
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Weights expected;
    Weights by_command;
    std::string text;
    for (int record = 1; record <= 6; ++record) {
      const std::string command = random.Pick(commands);
      const std::string caller = MisleadingName(random);
      const std::string leaf = MisleadingName(random);
      expected[absl::StrCat(caller, ";", leaf)] += record;
      by_command[command] += record;
      absl::StrAppendFormat(
          &text, "%s  4711  10.00000%d: %10d cycles: \n\t%16x %s+0x1 (/t)\n\t%16x %s+0x2 (/t)\n\n",
          command, record, record, 0x1100, leaf, 0x1200, caller);
    }
    const ReadResult result = Read(text);
    ASSERT_EQ(Stacks(result.profile), expected) << text;
    ASSERT_EQ(ByLabel(result.profile, kCommLabel), by_command) << text;
    ASSERT_THAT(result.diagnostics.all(), IsEmpty()) << text;
  }
}

// Names may stand anywhere here, at the start of a line too. A writer may escape one, if it says
// so.
TEST(OwnOutput, ReadsBackWithNoRepairAndNoLoss) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    ProfileBuilder builder;
    builder.AddSampleType("samples", "count");
    for (int64_t sample = random.Between(1, 4); sample > 0; --sample) {
      StackId stack = builder.Push(0, builder.InternFrame({.name = MisleadingName(random)}));
      do stack = builder.Push(stack, builder.InternFrame({.name = MisleadingName(random)}));
      while (!random.OneIn(2));
      builder.Add(builder.Sample(stack), 0, random.Between(1, 99));
    }
    const Profile profile = *std::move(builder).Finish();
    for (const char* format : {"folded", "perf-script", "perf-report"}) {
      Diagnostics written;
      const std::string text = Write(profile, format, &written);
      const absl::StatusOr<ReadResult> back = TryRead(text, {.format = format});
      ASSERT_TRUE(back.ok()) << back.status() << "\n" << text;
      ASSERT_EQ(back->diagnostics.Count(Code::kRepaired), 0) << text;
      ASSERT_THAT(Warnings(back->diagnostics), IsEmpty()) << text;
      ASSERT_EQ(back->profile.Total(back->profile.default_type()), profile.Total(0)) << text;
      if (written.Count(Code::kChangedName) > 0) continue;
      ASSERT_EQ(Stacks(back->profile), Stacks(profile)) << text;
    }
  }
}

int64_t CountOfAll(const Diagnostics& diagnostics) {
  int64_t count = 0;
  for (const Diagnostic& diagnostic : diagnostics.all()) count += diagnostic.count;
  return count;
}

class EveryLine : public testing::TestWithParam<std::string> {};

// Wherever a foreign line stands, it is counted. If it changes the result, that is a warning.
TEST_P(EveryLine, IsAccountedFor) {
  const std::string text = CorpusFile(GetParam());
  const ReadResult clean = Read(text);
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  Random random(static_cast<int>(text.size()));
  int refused = 0;
  for (int attempt = 0; attempt < 16; ++attempt) {
    const auto at = static_cast<size_t>(random.Between(0, std::ssize(lines) - 1));
    std::vector<absl::string_view> changed = lines;
    changed.insert(changed.begin() + static_cast<ptrdiff_t>(at), "Some other program says hello!");
    const absl::StatusOr<ReadResult> result = TryRead(absl::StrJoin(changed, "\n"));
    refused += result.ok() ? 0 : 1;
    if (!result.ok()) continue;
    SCOPED_TRACE(absl::StrCat("before line ", at + 1));
    if (Stacks(result->profile) == Stacks(clean.profile)) {
      EXPECT_GT(CountOfAll(result->diagnostics), CountOfAll(clean.diagnostics));
    } else {
      EXPECT_NE(Warnings(result->diagnostics), Warnings(clean.diagnostics));
    }
  }
  EXPECT_LE(refused, 8);
}

INSTANTIATE_TEST_SUITE_P(, EveryLine, testing::ValuesIn(CorpusTextPaths()), NameOfCorpusTest);

std::vector<std::string> MissesOf(absl::string_view stacks, const Claims& claims) {
  Diagnostics diagnostics;
  CheckClaims(Read(stacks).profile, claims, diagnostics);
  std::vector<std::string> messages;
  for (const Diagnostic& diagnostic : diagnostics.all()) messages.push_back(diagnostic.message);
  return messages;
}

TEST(Claims, ATotalMustBeMetWithinItsTolerance) {
  const auto total = [](double value, double tolerance) {
    return Claims{
        {.type = "samples", .value = value, .tolerance = tolerance, .source = "the summary"}};
  };
  EXPECT_THAT(MissesOf("a;b 60\na;[not shown] 40\n", total(100, 0)), IsEmpty());
  EXPECT_THAT(MissesOf("a;b 60\na;c 40\n", total(102, 2)), IsEmpty());
  EXPECT_THAT(
      MissesOf("a;b 60\na;[not shown] 40\n", total(103, 2)),
      ElementsAre(
          "the summary gives a total of 103 for 'samples', but what was read adds up to 100"));
}

TEST(Claims, AFunctionMayLackOnlyWhatIsNotShown) {
  const auto claim = [](Claim::Of of, double value) {
    return Claims{
        {.of = of, .function = "b", .type = "samples", .value = value, .source = "the row"}};
  };
  const char* stacks = "a;b 20\na;b;c;b;d 30\na;[not shown] 10\n[not shown];e 40\n";
  EXPECT_THAT(MissesOf(stacks, claim(Claim::Of::kSelf, 30)), IsEmpty());
  EXPECT_THAT(MissesOf(stacks, claim(Claim::Of::kSelf, 31)),
              ElementsAre(HasSubstr("gives 'b' 31.00% of 'samples', but it has 20.00%")));
  EXPECT_THAT(MissesOf(stacks, claim(Claim::Of::kInclusive, 50)), IsEmpty());
  EXPECT_THAT(MissesOf(stacks, claim(Claim::Of::kInclusive, 100)), IsEmpty());
  EXPECT_THAT(MissesOf(stacks, claim(Claim::Of::kInclusive, 49)),
              ElementsAre(HasSubstr("it has 50.00%")));
}

}  // namespace
}  // namespace profconv::test
