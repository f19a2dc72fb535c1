// The fast path is only a short cut: for any text, threads and block size, it must give what
// reading line by line gives.

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tests/support/convert.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

constexpr const char* kSymbols[] = {"main",      "run",        "ns::f<int, a<b> >",
                                    "[unknown]", "operator&&", "x"};
constexpr const char* kOddLines[] = {"Warning: lost 2 chunks\n",
                                     "# a comment\n",
                                     "\n",
                                     " \n",
                                     "```\n",
                                     "After:\n",
                                     "\tnot a frame\n",
                                     "> \t20 run (/t)\n",
                                     "\t20 a&lt;b (/t)\n",
                                     "x;a&gt;b 3\n",
                                     "t 1 9.000000: PERF_RECORD_LOST lost 1\n",
                                     "no;weight\n",
                                     "two words 3\n"};

std::string RandomScript(Random& random) {
  const bool chains = !random.OneIn(4);
  const bool sources = random.OneIn(4);
  const bool inlines = chains && random.OneIn(3);
  const bool timed = !random.OneIn(5);
  std::string text;
  for (int record = 0; record < 400; ++record) {
    const int thread = random.Between(0, 2);
    absl::StrAppendFormat(&text, "%s %5d ", thread == 0 ? "pool 2" : "t", 100 + thread);
    if (timed) absl::StrAppendFormat(&text, "%5d.%06d: ", 8 + record / 100, record * 997);
    absl::StrAppendFormat(&text, "%10d %s: ", random.Between(1, 2000),
                          random.OneIn(9) ? "faults" : "cycles");
    if (chains) text += "\n";
    for (int depth = chains ? random.Between(0, 6) : 1; depth > 0; --depth) {
      const char* symbol = random.OneIn(3) ? random.Pick(kSymbols) : kSymbols[depth - 1];
      const int address = 0x1000 + depth * 16 + (random.OneIn(3) ? random.Between(0, 9) : 0);
      if (inlines && random.OneIn(4)) {
        absl::StrAppendFormat(&text, "\t%16x %s+0x1 (inlined)\n",
                              address + (random.OneIn(9) ? 1 : 0), random.Pick(kSymbols));
      }
      absl::StrAppendFormat(&text, "%c%16x %s+0x1 (/t)\n", chains ? '\t' : ' ', address, symbol);
      if (sources && !random.OneIn(8)) absl::StrAppend(&text, "  t.c:", depth, "\n");
      if (random.OneIn(700)) text += random.Pick(kOddLines);
    }
    if (chains) text += "\n";
  }
  return text;
}

std::string RandomFolded(Random& random) {
  const bool pairs = random.OneIn(3);
  std::string text;
  for (int line = 0; line < 600; ++line) {
    text += "main";
    for (int depth = random.Between(0, 6); depth > 0; --depth) {
      absl::StrAppend(&text, random.OneIn(50) ? ";;" : ";",
                      random.OneIn(3) ? random.Pick(kSymbols) : "run");
    }
    absl::StrAppend(&text, pairs ? " 7 " : " ", random.Between(1, 99),
                    random.OneIn(300) ? ".25\n" : "\n");
    if (random.OneIn(150)) text += random.Pick(kOddLines);
  }
  return text;
}

// All that a reading gives.
std::string Outcome(const std::string& text, BlockOptions blocks) {
  const absl::StatusOr<ReadResult> reading = TryRead(text, {.blocks = blocks});
  if (!reading.ok()) return reading.status().ToString();
  std::string outcome;
  for (const Diagnostic& diagnostic : reading->diagnostics.all())
    absl::StrAppend(&outcome, diagnostic.line, diagnostic.Describe(), "\n");
  return outcome + Write(reading->profile, "folded") + Write(reading->profile, "ir");
}

void ExpectSameOutcomes(std::string (*make_text)(Random&)) {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    std::string text = make_text(random);
    if (random.OneIn(4)) absl::StrReplaceAll({{"\n", "\r\n"}}, &text);
    if (random.OneIn(3)) text.resize(text.size() - random.Between(1, 60));
    const std::string expected = Outcome(text, {.block_bytes = 0});
    ASSERT_THAT(expected, testing::HasSubstr("PCIR")) << "seed " << seed;
    for (const int threads : {1, 2, 11}) {
      const auto block_bytes = static_cast<size_t>(random.Between(100, 6000));
      ASSERT_EQ(Outcome(text, {threads, block_bytes}), expected)
          << "seed " << seed << ", " << threads << " threads, blocks of " << block_bytes;
    }
  }
}

TEST(BlockDriver, PerfScriptIsTheSameForAnyThreadsAndBlocks) { ExpectSameOutcomes(RandomScript); }
TEST(BlockDriver, FoldedIsTheSameForAnyThreadsAndBlocks) { ExpectSameOutcomes(RandomFolded); }

TEST(BlockDriver, AFirstFractionAmongNewFramesGivesTheSameBytes) {
  std::string text;
  for (int line = 0; line < 500; ++line)
    absl::StrAppend(&text, "main;f", line, line == 300 ? " 1.5\n" : " 1\n");
  EXPECT_EQ(Outcome(text, {2, 700}), Outcome(text, {.block_bytes = 0}));
}

TEST(BlockDriver, LineNumbersSurviveTheBlocks) {
  std::string text;
  for (int line = 0; line < 5000; ++line) text += "a;b 1\n";
  const ReadResult reading = Read(text + "a;b\n" + text, {.blocks = {3, 512}});
  EXPECT_EQ(reading.profile.Total(0), 10000);
  EXPECT_EQ(reading.diagnostics.FirstDamage()->line, 5001);
  EXPECT_EQ(reading.sections[0].last_line, 10001);
}

TEST(BlockDriver, ARecordThatIsRefusedFailsOnlyItsSection) {
  std::string rows;
  for (int line = 0; line < 500; ++line) rows += "a;b 1\n";
  const std::string huge = "a;b 9223372036854775807\n";
  for (const auto& [failing, line] :
       {std::pair(huge + rows, 2), {absl::StrCat(rows, huge, rows), 501}}) {
    for (const BlockOptions blocks : {BlockOptions{1, 0}, {1, 512}, {3, 512}}) {
      const std::string text = absl::StrCat(failing, "After:\n", rows, rows, rows);
      EXPECT_EQ(Stacks(Read(text, {.blocks = blocks}).profile), (Weights{{"a;b", 1500}}));
      EXPECT_EQ(ErrorOf(failing, {.blocks = blocks}),
                absl::StrCat("in:", line, ": the sum of 'samples' does not fit in 64 bits"));
    }
  }
}

}  // namespace
}  // namespace profconv::test
