// pprof-legacy, jemalloc and heaptrack. The totals of the corpus's files are those that
// `go tool pprof -raw`, `jeprof --text` and heaptrack_print give.

#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Pair;

std::vector<int64_t> TotalsOfEachType(absl::string_view bytes) {
  const Profile profile = Read(bytes).profile;
  std::vector<int64_t> totals(profile.type_count());
  for (int type = 0; type < profile.type_count(); ++type) totals[type] = profile.Total(type);
  return totals;
}

std::string CpuWords(std::initializer_list<uint64_t> words, int size, bool big_endian) {
  std::string bytes;
  for (const uint64_t word : words) {
    for (int i = 0; i < size; ++i)
      bytes += static_cast<char>(word >> 8 * (big_endian ? size - 1 - i : i));
  }
  return bytes;
}

TEST(PprofLegacy, HasTheTotalsThatPprofGives) {
  const auto totals = [](absl::string_view name) {
    return TotalsOfEachType(CorpusFile(absl::StrCat("pprof-legacy/", name)));
  };
  EXPECT_THAT(totals("gperftools.heap"), ElementsAre(401, 1'350'000, 301, 1'300'000));
  EXPECT_THAT(totals("gperftools-cpu.prof"), ElementsAre(27, 270'000'000));
  EXPECT_THAT(totals("go1.19-heap.txt"), ElementsAre(6786, 8'000'881, 6786, 8'000'881));
  // These are of the protocol buffers that the same runs wrote.
  EXPECT_THAT(totals("go1.19-mutex.txt"), ElementsAre(70, 76'772'679));
  EXPECT_THAT(totals("go1.26-mutex.txt"), ElementsAre(55, 133'612'641));
  EXPECT_THAT(totals("go1.26-block.txt"), ElementsAre(62, 251'646'098));
}

TEST(PprofLegacy, TakesGosNamesAndLabels) {
  const Profile profile = Read(CorpusFile("pprof-legacy/go1.19-goroutine.txt")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("goroutine/count"));
  EXPECT_THAT(Stacks(profile), Contains(Pair("main.rest", 4)));
  EXPECT_THAT(ByLabel(profile, "field"), Contains(Pair("clover", 1)));
}

TEST(PprofLegacy, KeepsTheMapForPprof) {
  const ReadResult result = Read(
      "heap profile: 3: 50 [3: 50] @ heapprofile\n1: 20 [1: 20] @ 0x7001 0x1011 0x1021\n\n"
      "MAPPED_LIBRARIES:\n1000-2000 r-xp 00003000 00:00 9 /srv/my cider\n"
      "2000-3000 rw-p 00000000 00:00 0\n7000-8000 r-xp 00000000 00:00 8 /lib/libtcmalloc.so.4\n");
  EXPECT_EQ(Stacks(result.profile), (Weights{{"0x1020;0x1010", 20}, {"[not shown]", 30}}));
  const ir::Mapping& mapping = result.profile.mapping(1);
  EXPECT_EQ(result.profile.string(mapping.file()), "/srv/my cider");
  EXPECT_EQ(mapping.memory_start(), 0x1000);
  EXPECT_EQ(mapping.file_offset(), 0x3000);
  EXPECT_FALSE(mapping.has_functions());
  EXPECT_THAT(Warnings(result.diagnostics), ElementsAre("missing-symbols"));
}

TEST(PprofLegacy, ReadsCpuProfilesOfAnyWordSizeAndOrder) {
  for (const int size : {4, 8}) {
    for (const bool big_endian : {false, true}) {
      const std::string bytes =
          CpuWords({0, 3, 0, 1000, 0, 7, 3, 0x10, 0x10, 0x21, 0, 1, 0}, size, big_endian);
      EXPECT_EQ(Stacks(Read(bytes).profile), (Weights{{"0x20;0x10", 7'000'000}}));
      EXPECT_THAT(Warnings(Read(bytes.substr(0, bytes.size() - 1)).diagnostics),
                  ElementsAre("damaged-record"));
    }
  }
}

TEST(PprofLegacy, ReadsThreadzAndJavasProfiles) {
  EXPECT_EQ(Stacks(Read("--- threadz 1 ---\n\n--- Thread 7f01 (name: press/8) stack: ---\n"
                        "  PC: 0x10: Squeeze\n  0x21: main\n    creator: 0x31\n"
                        "--- Thread 7f02 (name: press/9) stack: ---\n  [same as previous thread]\n")
                       .profile),
            (Weights{{"main;Squeeze", 2}}));
  EXPECT_EQ(
      Stacks(Read("--- contentionz 1 ---\nformat = java\nresolution = microseconds\n"
                  "sampling period = 10\n 7 1 @ 0x1 0x2\n\n 0x1 Lock.open (Lock.java:6)\n 0x2 VM\n")
                 .profile),
      (Weights{{"VM;Lock.open", 70'000}}));
}

TEST(Jemalloc, HasTheTotalsThatJeprofGives) {
  // jeprof adds up fractions, where profconv rounds each of the four stacks.
  const std::vector<int64_t> totals = TotalsOfEachType(CorpusFile("jemalloc/sampled.heap"));
  ASSERT_EQ(totals.size(), 2);
  EXPECT_EQ(totals[0], 333);
  EXPECT_NEAR(totals[1], 1'499'636, 2);
  // The program's 401 blocks, and one of libstdc++.
  EXPECT_THAT(TotalsOfEachType(CorpusFile("jemalloc/accumulated.heap")),
              ElementsAre(402, testing::_, 302, testing::_));
}

TEST(Jemalloc, NoticesMissingStacks) {
  const std::string text = CorpusFile("jemalloc/accumulated.heap");
  EXPECT_EQ(Read(text).diagnostics.Count(Code::kSumMismatch), 0);
  EXPECT_EQ(Read(text.substr(0, text.find('@', text.find('@') + 1)))
                .diagnostics.Count(Code::kSumMismatch),
            1);
}

TEST(Heaptrack, InUseIsWhatIsNeverFreed) {
  const Profile profile = Read(CorpusFile("heaptrack/orchard.zst")).profile;
  EXPECT_EQ(profile.Total(profile.FindType("alloc_objects")), 402);
  EXPECT_EQ(profile.Total(profile.FindType("inuse_space")), 1'300'000);
  EXPECT_THAT(
      Stacks(profile),
      Contains(Pair(EndsWith(";main;PickApples();Pluck();Basket(unsigned long)"), 800'000)));
  EXPECT_THAT(Stacks(profile), Contains(Pair(EndsWith(";main;BuildBarn()"), 300'000)));
}

TEST(Heaptrack, ReadsVersion2AndSaysWhatIsWrong) {
  constexpr absl::string_view kStart = "v 10100 2\nX cider\ns a b\ni 10 0 1\nt 1 0\na 20 1\n+ 0\n";
  const ReadResult cut = Read(absl::StrCat(kStart, "- 0"));
  EXPECT_EQ(Stacks(cut.profile), (Weights{{"a b", 32}}));
  EXPECT_THAT(Warnings(cut.diagnostics), ElementsAre("damaged-record"));
  EXPECT_THAT(ErrorOf(absl::StrCat(kStart, "+ 1\n")), HasSubstr("in:8: the line"));
  EXPECT_THAT(ErrorOf("v 10400 3\nx 5 cider\n"), HasSubstr("raw heaptrack file"));
}

}  // namespace
}  // namespace profconv::test
